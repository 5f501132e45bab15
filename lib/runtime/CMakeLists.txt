add_layer(reprotree_runtime
  SOURCES messages/error.c messages/escape.c messages/message.c messages/phrase.c
          arena.c context.c file.c host_state.c output.c
          threads/parallel.c threads/thread_pool.c threads/topology.c
          threads/system_$<IF:$<PLATFORM_ID:Darwin>,macos,linux>.c
          device/device.c device/gpu_arrays.c device/isa.c
          collective/agree.c collective/collective.c collective/packet.c collective/shards.c
          collective/texts.c
          execution/create.c
  CUDA device/cuda/calls.cu device/cuda/copies.cu device/cuda/pack.cu
  USES reprosum
  LINKS deps::xxhash deps::openmp Threads::Threads)
target_compile_definitions(reprotree_runtime PRIVATE RT_VERSION="${PROJECT_VERSION}")

if(REPROTREE_WITH_MPI)
  add_subdirectory(collective/mpi)
endif()
