find_package(nlohmann_json CONFIG REQUIRED)
sclpp_import(xxhash xxhash.h include)

# Model and class files. Both of its libraries are headers only, so it adds nothing to load at run time.
sclpp_library(model_io
  output_file.cpp bytes/input_file.cpp bytes/text.cpp table/text_pieces.cpp
  model/class_file.cpp model/container.cpp model/cube_model_file.cpp model/libsvm_model.cpp model/model_file.cpp
  model/parts.cpp model/table_model_file.cpp model/volume_model_file.cpp)
target_include_directories(sclpp_model_io PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sclpp_model_io PUBLIC sclpp::algorithms
  PRIVATE $<BUILD_INTERFACE:imported::xxhash> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(NOT io IN_LIST sclpp_components)
  return()
endif()

sclpp_import(fast_float fast_float/fast_float.h include)

sclpp_library(io
  csv.cpp mat_elements.cpp mat_file.cpp scan_list.cpp
  bytes/gzip_writer.cpp bytes/inflater.cpp bytes/npy_header.cpp
  cube/array_readers.cpp cube/cube_input.cpp cube/cube_output.cpp cube/envi_header.cpp cube/envi_names.cpp
  cube/envi_reader.cpp cube/stored_cube.cpp cube/tiff_cube.cpp
  dicom/dicom_reader.cpp dicom/isolation.cpp dicom/slice.cpp dicom/stack.cpp
  bytes/deflater.cpp image/image_file.cpp image/jpeg.cpp image/orientation.cpp image/png_reader.cpp
  image/png_rows.cpp image/png_writer.cpp image/tiff.cpp image/tiff_pages.cpp image/tiff_reader.cpp
  image/tiff_samples.cpp
  slide/tiff_tiles.cpp slide/open_slide.cpp slide/slide_reader.cpp slide/tiled_writers.cpp
  table/cells.cpp table/column_plan.cpp table/delimited_head.cpp table/delimited_reader.cpp table/header_judge.cpp
  table/label_file.cpp table/spelling.cpp
  table/libsvm_reader.cpp table/matrix_reader.cpp table/prediction_file.cpp table/table_file.cpp
  nuclei/label_file.cpp nuclei/overlay_file.cpp nuclei/region_file.cpp nuclei/slide_database.cpp
  nuclei/slide_list.cpp nuclei/slide_summary.cpp nuclei/text_files.cpp nuclei/tissue_files.cpp
  volume/geometry.cpp volume/metaimage_reader.cpp volume/nifti_reader.cpp volume/nifti_writer.cpp
  volume/npy_reader.cpp volume/nrrd_reader.cpp volume/nrrd_writer.cpp volume/stored_values.cpp
  volume/volume_input.cpp volume/volume_output.cpp)
target_include_directories(sclpp_io PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sclpp_io PUBLIC sclpp::model_io
  PRIVATE $<BUILD_INTERFACE:imported::fast_float> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          imported::csv imported::matio imported::gdcm imported::isal imported::nifti imported::nrrd imported::openslide
          imported::icu JPEG::JPEG PNG::PNG SQLite::SQLite3 TIFF::TIFF ZLIB::ZLIB)
