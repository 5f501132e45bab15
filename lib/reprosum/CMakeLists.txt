# This folder is also a project of its own, which installs reprosum without the other layers.
if(NOT COMMAND add_layer)
  cmake_minimum_required(VERSION 3.20)
  include(../../cmake/version.cmake)
  project(reprosum VERSION ${REPROTREE_VERSION} LANGUAGES C)
  option(REPROTREE_ORACLE "Build the MPFR oracle" OFF)
  include(../../cmake/dependencies.cmake)
  stop_if_missing()
  include(../../cmake/compiler.cmake)
  include(../../cmake/cuda.cmake)
  include(../../cmake/mpi.cmake)
  include(../../cmake/layer.cmake)
  include(../../cmake/package.cmake)
endif()

add_layer(reprosum
  SOURCES math/arguments.c math/elementary.c math/leading.c
          kernels/kernels.c kernels/cpu/portable.c
          job/fork.c job/job.c job/memory.c job/parts.c job/quota.c
          exact/adder.c exact/exact.c exact/totals.c
          methods/binned.c methods/bound.c methods/controls.c methods/gridded.c
          statistics/big.c statistics/fixed.c statistics/formulas.c statistics/moments.c
          groups.c reductions.c rolling.c saved.c segments.c
  LINKS deps::openmp)

function(add_x86_kernels target folder)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    target_sources(${target} PRIVATE ${folder}/avx2.c ${folder}/avx512.c)
    set_source_files_properties(${folder}/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
    set_source_files_properties(${folder}/avx512.c PROPERTIES COMPILE_OPTIONS
      "-mavx512f;-mavx512dq;-mavx512bw;-mavx512vl;-mfma;-mprefer-vector-width=512")
    # GCC spills wide vectors as if Windows aligned its stack for them (GCC bug 54412).
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU)
      target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
  endif()
endfunction()

add_x86_kernels(reprosum kernels/cpu)
add_subdirectory(matrix)

if(REPROTREE_WITH_CUDA)
  add_layer(reprosum_cuda SOURCES cuda/gpu.cu cuda/running.cu cuda/scans.cu cuda/sums.cu
            USES reprosum LINKS CUDA::cudart_static)
endif()

if(REPROTREE_WITH_MPI)
  add_layer(reprosum_mpi SOURCES mpi/allreduce.c mpi/handles.c mpi/reductions.c mpi/team.c
            USES reprosum MPI::MPI_C)
endif()

if(REPROTREE_WITH_ORACLE)
  add_subdirectory(oracle)
endif()
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries AND NOT SKBUILD)
  include(install.cmake)
endif()
