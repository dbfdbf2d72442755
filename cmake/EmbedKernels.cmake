# cmake -DROOT=DIR -DFILES=A;B -DOUTPUT=FILE -P EmbedKernels.cmake defines opencl::kernel_sources().
set(entries "")
foreach(path IN LISTS FILES)
  file(READ ${ROOT}/${path} text)
  string(APPEND entries "      {\"${path}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"opencl/kernel_sources.hpp\"

std::map<std::string, std::string> sclpp::opencl::kernel_sources() {
  return {
${entries}  };
}
")
