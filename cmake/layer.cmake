# add_layer(TARGET SOURCES file... [CUDA file...] [USES layer...] [LINKS library...])
#
# A layer's public header is in its include/ folder. Its other headers are internal to the
# project, and are included by their path below lib/, as in "runtime/arena.h". Only what a public
# header declares is visible outside a shared library.
function(add_layer target)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;CUDA;USES;LINKS")
  add_library(${target} STATIC ${layer_SOURCES})
  set_target_properties(${target} PROPERTIES
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../lib)
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_LINKS} m)
  if(layer_CUDA AND REPROTREE_WITH_CUDA)
    target_sources(${target} PRIVATE ${layer_CUDA})
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills>)
    target_link_libraries(${target} PRIVATE reprosum_cuda CUDA::cudart_static)
  endif()
endfunction()
