cmake_minimum_required(VERSION 3.20)
project(add C)

find_package(ctile REQUIRED)

add_executable(main main.c)
ctile_add_kernels(main SOURCES add.tile)
