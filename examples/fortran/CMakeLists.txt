cmake_minimum_required(VERSION 3.19)
project(scale Fortran)
find_package(LoopInterchange REQUIRED)

add_executable(scale scale.f90)
loop_interchange_enable(scale)
