set(REPROTREE_CUDA AUTO CACHE STRING "Build the CUDA backend: ON, OFF, or AUTO if nvcc 12 or later is found")

set(REPROTREE_WITH_CUDA ${REPROTREE_CUDA})
if(REPROTREE_CUDA STREQUAL AUTO)
  find_program(REPROTREE_NVCC NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc)
  if(REPROTREE_NVCC)
    execute_process(COMMAND ${REPROTREE_NVCC} --version OUTPUT_VARIABLE banner)
  endif()
  set(REPROTREE_WITH_CUDA OFF)
  if(banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12 AND NOT CMAKE_CROSSCOMPILING)
    set(REPROTREE_WITH_CUDA ON)
  endif()
endif()

if(REPROTREE_WITH_CUDA)
  # One PTX is the source of both machine codes, and of any that a later GPU's driver compiles.
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES OFF)
    add_compile_options(
      "$<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=compute_80,code=[sm_80,sm_90,compute_80]>")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(CMAKE_CUDA_STANDARD 20)
  add_compile_definitions(RT_WITH_CUDA)

  # The code is left uncompressed, so that the PTX that ships can be read and checked.
  set(options --fmad=false --ftz=false --prec-div=true --prec-sqrt=true -Xfatbin=-compress=false
      -Xcompiler=-ffp-contract=off,-fno-exceptions,-fno-threadsafe-statics
      -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-Wno-deprecated-enum-enum-conversion)
  if(REPROTREE_SANITIZE) # of the host's code
    list(APPEND options -Xcompiler=-fsanitize=address,-fsanitize=undefined,-fno-sanitize-recover=all)
  endif()
  if(REPROTREE_WERROR)
    list(APPEND options --Werror=all-warnings)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
endif()
