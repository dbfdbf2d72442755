find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)

sclpp_library(algorithms
  blur/blur.cpp
  classifier/classifier.cpp
  classifier/predictor.cpp
  classifier/quantiles.cpp
  classifier/samples.cpp
  ecoc/adaboost.cpp
  ecoc/binned_set.cpp
  ecoc/model.cpp
  ecoc/scorer.cpp
  ecoc/tables.cpp
  ecoc/train.cpp
  ecoc/voxels.cpp
  evaluation/confusion.cpp
  evaluation/rounds.cpp
  evaluation/sampling.cpp
  evaluation/statistics.cpp
  forest/coding.cpp
  forest/device_forest.cpp
  forest/model.cpp
  forest/out_of_bag.cpp
  forest/settings.cpp
  forest/train.cpp
  image/image.cpp
  image/instances.cpp
  image/slide.cpp
  image/slide_windows.cpp
  morphology/morphology.cpp
  morphology/outline.cpp
  nuclei/measure.cpp
  nuclei/method.cpp
  nuclei/phantom.cpp
  nuclei/plan.cpp
  nuclei/scan.cpp
  nuclei/segmenter.cpp
  nuclei/stages.cpp
  nuclei/tile.cpp
  table/matching.cpp
  table/table.cpp
  table/table_model.cpp
  volume/camera.cpp
  volume/compare.cpp
  volume/intensity.cpp
  volume/phantom.cpp
  volume/scan_set.cpp
  volume/selection.cpp
  volume/volume.cpp
  volume/volume_labeller.cpp
  volume/volume_model.cpp
  volume/voxel_axes.cpp
  volume/voxel_classifier.cpp)
target_include_directories(sclpp_algorithms PRIVATE .)
target_link_libraries(sclpp_algorithms PUBLIC sclpp::backends PRIVATE Eigen3::Eigen hwy::hwy hwy::hwy_contrib)
