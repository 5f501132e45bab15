# This folder is also a project of its own, of reprosum and this program, for another platform.
if(NOT TARGET reprosum)
  cmake_minimum_required(VERSION 3.20)
  project(platform LANGUAGES C)
  add_subdirectory(../../lib/reprosum reprosum EXCLUDE_FROM_ALL)
endif()

add_executable(golden_sums sums.c)
target_compile_options(golden_sums PRIVATE -ffp-contract=off)
target_link_libraries(golden_sums PRIVATE reprosum_matrix m)
set_target_properties(golden_sums PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
