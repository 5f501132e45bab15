pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)

add_layer(reprotree_runtime
  SOURCES accord.c arena.c collective.c context.c crew.c device.c error.c escape.c file.c
          host_state.c isa.c message.c output.c packet.c parallel.c shards.c texts.c topology.c
  CUDA cuda/calls.cu cuda/copies.cu
  USES reprosum
  LINKS PkgConfig::hwloc OpenMP::OpenMP_C Threads::Threads)
target_compile_definitions(reprotree_runtime PRIVATE RT_VERSION="${PROJECT_VERSION}")

if(REPROTREE_WITH_MPI)
  add_subdirectory(mpi)
endif()
