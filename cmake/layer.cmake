# add_layer(TARGET SOURCES file... [USES layer...] [LINKS library...])
#
# A layer's public header is in its include/ folder. Its other headers are internal to the
# project, and are included by their path below lib/, as in "runtime/arena.h".
function(add_layer target)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;LINKS")
  add_library(${target} ${layer_SOURCES})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../lib)
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_LINKS} m)
endfunction()
