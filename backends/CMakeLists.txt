find_package(OpenMP REQUIRED COMPONENTS CXX)
sclpp_library(backends host_memory.cpp)
target_link_libraries(sclpp_backends PUBLIC sclpp::core OpenMP::OpenMP_CXX)
