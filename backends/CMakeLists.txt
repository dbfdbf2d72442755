set(kernel_root ${PROJECT_SOURCE_DIR}/kernels_cl)
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS RELATIVE ${kernel_root} ${kernel_root}/*.cl ${kernel_root}/*.h)
list(TRANSFORM kernel_files PREPEND ${kernel_root}/ OUTPUT_VARIABLE kernel_paths)
add_custom_command(OUTPUT kernel_sources.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${kernel_root} "-DFILES=${kernel_files}" -DOUTPUT=kernel_sources.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernel_paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  VERBATIM)

sclpp_library(backends
  array.cpp
  device.cpp
  held_owners.cpp
  host_memory.cpp
  interop.cpp
  team.cpp
  gpu/blur.cpp
  gpu/clusters.cpp
  gpu/cube.cpp
  gpu/ecoc_volume.cpp
  gpu/forest_growth.cpp
  gpu/forest_votes.cpp
  gpu/svm.cpp
  opencl/backend.cpp
  openmp/angles.cpp
  openmp/ascent.cpp
  openmp/backend.cpp
  openmp/blur.cpp
  openmp/blur_binomial.cpp
  openmp/clusters.cpp
  openmp/distance_transform.cpp
  openmp/ecoc_volume.cpp
  openmp/forest_growth.cpp
  openmp/forest_votes.cpp
  openmp/knn_filter.cpp
  openmp/nearest_seeds.cpp
  openmp/pca.cpp
  openmp/projection.cpp
  openmp/ray_cast.cpp
  openmp/spectra.cpp
  openmp/sorting_network.cpp
  openmp/split_search.cpp
  openmp/stain.cpp
  openmp/svm.cpp
  openmp/voxel_span.cpp
  passes/blur.cpp
  passes/components.cpp
  passes/cube.cpp
  passes/device_volume.cpp
  passes/ecoc.cpp
  passes/excerpts.cpp
  passes/forest.cpp
  passes/glands.cpp
  passes/masks.cpp
  passes/nuclei.cpp
  passes/ray_cast.cpp
  passes/scores.cpp
  passes/svm.cpp
  kernel_sources.cpp)
target_include_directories(sclpp_backends PUBLIC $<BUILD_INTERFACE:${kernel_root}> PRIVATE .)
target_link_libraries(sclpp_backends PUBLIC sclpp::core OpenMP::OpenMP_CXX PRIVATE hwy::hwy hwy::hwy_contrib)
# No result changes, but comparisons of floats can be vectorised.
target_compile_options(sclpp_backends PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math;-fno-math-errno>")

if(SCLPP_HAS_CUDA)
  target_sources(sclpp_backends PRIVATE
    cuda/backend.cpp
    cuda/context.cpp
    cuda/stream.cpp
    cuda/blur.cu
    cuda/components.cu
    cuda/cube.cu
    cuda/ecoc_volume.cu
    cuda/excerpts.cu
    cuda/glands.cu
    cuda/masks.cu
    cuda/nuclei.cu
    cuda/forest.cu
    cuda/ray_cast.cu
    cuda/scores.cu
    cuda/svm.cu)
  # CMake 3.25 does not know nvcc's flag for C++20.
  set_target_properties(sclpp_backends PROPERTIES CUDA_STANDARD 17)
  target_compile_options(sclpp_backends PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-lineinfo>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${SCLPP_WERROR}>>:--Werror=all-warnings>")
  target_link_libraries(sclpp_backends PRIVATE $<BUILD_INTERFACE:CUDA::cudart_static> $<INSTALL_INTERFACE:sclpp::cudart>
    ${CMAKE_DL_LIBS})
else()
  target_sources(sclpp_backends PRIVATE cuda/absent.cpp)
endif()
