cmake_minimum_required(VERSION 3.19)
project(scale C)

execute_process(COMMAND cargo interchange path
  OUTPUT_VARIABLE PLUGIN OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_executable(scale main.c scale.c)
target_compile_options(scale PRIVATE "-fpass-plugin=${PLUGIN}")
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  target_link_options(scale PRIVATE -fuse-ld=lld "LINKER:--load-pass-plugin=${PLUGIN}")
endif()
