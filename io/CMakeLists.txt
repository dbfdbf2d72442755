find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

# These have no CMake package, or one that names programs which their Debian package leaves out.
function(sclpp_import name header folder)
  find_path(SCLPP_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${folder} REQUIRED)
  add_library(imported::${name} INTERFACE IMPORTED)
  target_include_directories(imported::${name} INTERFACE ${SCLPP_${name}_INCLUDE_DIR})
  foreach(library ${ARGN})
    find_library(SCLPP_${library}_LIBRARY ${library} REQUIRED)
    target_link_libraries(imported::${name} INTERFACE ${SCLPP_${library}_LIBRARY})
  endforeach()
endfunction()
sclpp_import(isal isa-l.h include isal)
sclpp_import(nifti nifti2_io.h nifti nifti2)

sclpp_library(io
  output_file.cpp picture_file.cpp
  bytes/gzip_writer.cpp bytes/inflater.cpp bytes/input_file.cpp bytes/npy_header.cpp bytes/text.cpp
  volume/geometry.cpp volume/nifti_reader.cpp volume/nifti_writer.cpp volume/npy_reader.cpp volume/nrrd_writer.cpp
  volume/stored_values.cpp volume/volume_input.cpp volume/volume_output.cpp)
target_include_directories(sclpp_io PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sclpp_io PUBLIC sclpp::algorithms
  PRIVATE imported::isal imported::nifti PNG::PNG ZLIB::ZLIB)
