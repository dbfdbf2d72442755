sclpp_library(algorithms volume/volume.cpp)
target_link_libraries(sclpp_algorithms PUBLIC sclpp::backends)
