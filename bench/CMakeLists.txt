sclpp_library(bench
  cases.cpp
  ecoc.cpp
  launch.cpp
  plain_ecoc.cpp
  resample.cpp
  transfer.cpp)
# The plain loop computes the same features as the library.
target_include_directories(sclpp_bench PRIVATE ${PROJECT_SOURCE_DIR}/algorithms)
target_link_libraries(sclpp_bench PUBLIC sclpp::algorithms)
if(SCLPP_HAS_CUDA)
  target_compile_definitions(sclpp_bench PRIVATE SCLPP_HAS_CUDA)
  target_link_libraries(sclpp_bench PRIVATE CUDA::cudart_static)
endif()
