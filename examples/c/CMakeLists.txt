cmake_minimum_required(VERSION 3.19)
project(scale C)
find_package(LoopInterchange REQUIRED)

add_executable(scale main.c scale.c)
loop_interchange_enable(scale)
