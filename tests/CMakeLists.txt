find_package(PkgConfig REQUIRED)
pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

add_library(test_support STATIC support/float_modes.c support/numbers.c support/support.c)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(test_support PUBLIC reprotree_runtime PkgConfig::criterion m)

add_library(test_pipeline STATIC support/pipeline.c support/plain_table.c)
target_link_libraries(test_pipeline PUBLIC test_support reprotree_hist)

# One Criterion program for each layer, from every C file in its folders, which mirror the
# layer's. Those in a cuda/ run on the emulator, and need nvcc.
function(add_layer_tests layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${layer}/*.c)
  if(NOT REPROTREE_WITH_CUDA)
    list(FILTER sources EXCLUDE REGEX /cuda/)
  endif()
  add_executable(test_${layer} ${sources})
  target_include_directories(test_${layer} PRIVATE ${layer})
  if(sources MATCHES "/(cuda|checks)/")
    target_sources(test_${layer} PRIVATE support/gpu.c)
    target_link_libraries(test_${layer} PRIVATE emulated_cuda)
  endif()
  target_link_libraries(test_${layer} PRIVATE test_support ${ARGN})
  set_target_properties(test_${layer} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${layer} COMMAND test_${layer} --timeout 600)
  # Tests run side by side with more threads than cores, where a spinning thread stalls the rest.
  set_tests_properties(${layer} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

add_layer_tests(reprosum reprosum_matrix reprosum_oracle deps::mpfr deps::openmp)
add_layer_tests(runtime deps::openmp)
target_sources(test_runtime PRIVATE support/collective_checks.c)
add_layer_tests(table reprotree_table)
target_sources(test_table PRIVATE support/sharded_read.c)
add_layer_tests(hist test_pipeline reprosum_oracle)
add_layer_tests(split test_pipeline reprotree_split deps::mpfr)
add_layer_tests(tree reprotree_tree deps::jansson)

# Programs that tests/mpi/test_libraries.py starts with mpirun.
if(REPROTREE_WITH_MPI)
  foreach(subject collective sums)
    add_executable(mpi_${subject} mpi/${subject}.c)
    target_include_directories(mpi_${subject} PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
    set_target_properties(mpi_${subject} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endforeach()
  target_sources(mpi_collective PRIVATE support/collective_checks.c)
  target_link_libraries(mpi_collective PRIVATE reprotree_mpi)
  target_link_libraries(mpi_sums PRIVATE reprosum_mpi m)
endif()

if(REPROTREE_WITH_CUDA)
  add_subdirectory(emulator)
  add_layer_tests(emulator faulty_kernel)

  # The command line with the emulator for its GPU. It is for tests, and is never installed.
  add_executable(reprotree_emulated)
  target_link_libraries(reprotree_emulated PRIVATE reprotree_commands emulated_cuda)
  set_target_properties(reprotree_emulated PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  if(REPROTREE_PYTHON) # and likewise the package
    add_package(python_emulated ${CMAKE_CURRENT_BINARY_DIR}/python_emulated)
    target_link_libraries(python_emulated PRIVATE emulated_cuda)
    set_target_properties(python_emulated PROPERTIES LINKER_LANGUAGE CXX)
  endif()
endif()

add_subdirectory(platforms)

# For its warnings and for clang-tidy; scripts/check-install links it.
add_library(installed_fit OBJECT installed/fit.c)
target_link_libraries(installed_fit PRIVATE reprotree_tree)

add_executable(example example.c)
target_link_libraries(example PRIVATE reprotree_tree)
set_target_properties(example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(TARGET reprosum_cblas)
  add_executable(blas_products blas_products.c)
  target_link_libraries(blas_products PRIVATE reprosum_cblas m)
  set_target_properties(blas_products PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

add_executable(races races.c)
target_include_directories(races PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(races PRIVATE reprotree_tree)
set_target_properties(races PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
