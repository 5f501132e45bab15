add_executable(bench_layers
  layers/cuts.c layers/hist.c layers/limits.c layers/main.c layers/partition.c layers/serial.c
  layers/split.c layers/sums.c layers/table.c layers/tree.c)
target_link_options(bench_layers PRIVATE LINKER:--wrap=rt_thread_pool_run)
foreach(program probe_layer time_evaluators unpack_table)
  add_executable(${program} native/${program}.c)
endforeach()
foreach(program bench_layers probe_layer time_evaluators unpack_table)
  target_link_libraries(${program} PRIVATE experiment_support)
  set_target_properties(${program} PROPERTIES LINKER_LANGUAGE C)
endforeach()

if(TARGET reprosum_cblas)
  add_executable(network native/network.c)
  target_include_directories(network SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
  target_link_libraries(network PRIVATE reprosum_cblas ${CBLAS_LIBRARY} m)
endif()

# Python loads these two.
add_library(peer_fit MODULE native/fit.c)
target_include_directories(peer_fit PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(peer_fit PRIVATE reprotree_tree)
set_target_properties(peer_fit PROPERTIES LINKER_LANGUAGE C)

add_library(time_sums MODULE native/time_sums.c)
target_link_libraries(time_sums PRIVATE reprosum deps::mpfr deps::openmp)
