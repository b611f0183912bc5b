cmake_minimum_required(VERSION 4.4)
project(add C)
set(CMAKE_C_STANDARD 23)

find_package(ctile REQUIRED)

add_executable(main main.c)
ctile_add_kernels(main SOURCES add.tile)
