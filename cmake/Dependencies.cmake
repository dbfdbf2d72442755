# What each component needs of the system. The build and the installed package both read this file.
#
# sclpp_need_COMPONENT() finds what a program that uses the component needs too. Libraries that are only headers, and
# that no public header includes, are found by the folders that use them.
# The caller sets sclpp_find_mode to REQUIRED or QUIET. Each need adds its Debian package to sclpp_debian_packages,
# and to sclpp_missing if it is not found.

macro(sclpp_need_core)
  sclpp_need_package(libfmt-dev fmt::fmt fmt CONFIG)
  sclpp_need_package(ocl-icd-opencl-dev OpenCL::OpenCL OpenCL)
  sclpp_need_package(libc6-dev Threads::Threads Threads)
endmacro()

macro(sclpp_need_algorithms)
  sclpp_need_package(g++ OpenMP::OpenMP_CXX OpenMP COMPONENTS CXX)
  sclpp_need_package(libhwy-dev hwy::hwy_contrib hwy CONFIG)
endmacro()

macro(sclpp_need_model_io)
endmacro()

macro(sclpp_need_io)
  sclpp_need_package(libjpeg-dev JPEG::JPEG JPEG)
  sclpp_need_package(libpng-dev PNG::PNG PNG)
  sclpp_need_package(libsqlite3-dev SQLite::SQLite3 SQLite3)
  sclpp_need_package(libtiff-dev TIFF::TIFF TIFF 4.5)
  sclpp_need_package(zlib1g-dev ZLIB::ZLIB ZLIB)
  sclpp_need_library(libcsv-dev csv csv.h include csv)
  sclpp_need_library(libgdcm-dev gdcm gdcmReader.h gdcm-3.0 gdcmMSFF gdcmDSED gdcmCommon)
  sclpp_need_library(libicu-dev icu unicode/normalizer2.h include icuuc)
  sclpp_need_library(libisal-dev isal isa-l.h include isal)
  sclpp_need_library(libmatio-dev matio matio.h include matio)
  sclpp_need_library(libnifti2-dev nifti nifti2_io.h nifti nifti2)
  sclpp_need_library(libinsighttoolkit5-dev nrrd NrrdIO.h "ITK-5.4;ITK-5.3;ITK-5.2" ITKNrrdIO)
  sclpp_need_library(libopenslide-dev openslide openslide.h openslide openslide)
endmacro()

macro(sclpp_note_need debian_package target)
  list(APPEND sclpp_debian_packages ${debian_package})
  if(NOT TARGET ${target})
    list(APPEND sclpp_missing "${target} (Debian's ${debian_package})")
  endif()
endmacro()

# sclpp_need_package(DEBIAN_PACKAGE TARGET FIND_PACKAGE_ARGUMENT...). A TARGET that the user's project has is kept.
macro(sclpp_need_package debian_package target)
  if(NOT TARGET ${target})
    find_package(${ARGN} ${sclpp_find_mode})
  endif()
  sclpp_note_need(${debian_package} ${target})
endmacro()

macro(sclpp_need_library debian_package name header folders)
  sclpp_import(${name} ${header} "${folders}" ${ARGN})
  sclpp_note_need(${debian_package} imported::${name})
endmacro()

# sclpp_import(NAME HEADER FOLDERS LIBRARY...) makes imported::NAME; FOLDERS lists where HEADER may be.
# It is for libraries with no CMake package, or one that looks for programs which Debian packs separately.
function(sclpp_import name header folders)
  string(REPLACE QUIET "" required ${sclpp_find_mode})
  find_path(SCLPP_${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${folders} ${required})
  set(paths "")
  foreach(library ${ARGN})
    # A library may carry its folder's version, as ITKNrrdIO-5.2 does for ITK-5.2.
    list(TRANSFORM folders REPLACE "^[^-]+" ${library} OUTPUT_VARIABLE versioned_names)
    find_library(SCLPP_${library}_LIBRARY NAMES ${library} ${versioned_names} ${required})
    list(APPEND paths ${SCLPP_${library}_LIBRARY})
  endforeach()
  if(NOT TARGET imported::${name} AND NOT "${SCLPP_${name}_INCLUDE_DIR};${paths}" MATCHES "-NOTFOUND")
    add_library(imported::${name} INTERFACE IMPORTED)
    target_include_directories(imported::${name} INTERFACE ${SCLPP_${name}_INCLUDE_DIR})
    target_link_libraries(imported::${name} INTERFACE ${paths})
  endif()
endfunction()
