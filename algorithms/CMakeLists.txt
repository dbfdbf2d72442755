find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

sclpp_library(algorithms
  blur/blur.cpp
  classifier/classifier.cpp
  classifier/quantiles.cpp
  classifier/samples.cpp
  ecoc/adaboost.cpp
  ecoc/binned_set.cpp
  ecoc/model.cpp
  ecoc/tables.cpp
  ecoc/train.cpp
  ecoc/voxels.cpp
  evaluation/confusion.cpp
  evaluation/rounds.cpp
  evaluation/sampling.cpp
  evaluation/statistics.cpp
  image/image.cpp
  image/instances.cpp
  image/slide.cpp
  volume/camera.cpp
  volume/compare.cpp
  volume/intensity.cpp
  volume/phantom.cpp
  volume/scan_set.cpp
  volume/selection.cpp
  volume/volume.cpp
  volume/volume_labeller.cpp
  volume/volume_model.cpp
  volume/voxel_frame.cpp)
target_include_directories(sclpp_algorithms PRIVATE .)
target_link_libraries(sclpp_algorithms PUBLIC sclpp::backends PRIVATE Eigen3::Eigen hwy::hwy hwy::hwy_contrib)
