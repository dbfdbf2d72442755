# The compiler settings that every target of the project shares.
function(sclpp_configure target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # A fused multiply-add rounds differently, and results must match on every back end.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off>"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${SCLPP_WERROR}>>:-Werror>")
endfunction()

# sclpp_library(NAME SOURCE...) makes sclpp::NAME, with its public headers in ./include.
function(sclpp_library name)
  add_library(sclpp_${name} STATIC ${ARGN})
  add_library(sclpp::${name} ALIAS sclpp_${name})
  sclpp_configure(sclpp_${name})
  target_include_directories(sclpp_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endfunction()

# sclpp_program(NAME SOURCE...)
function(sclpp_program name)
  add_executable(${name} ${ARGN})
  sclpp_configure(${name})
endfunction()
