add_library(reprotree_commands OBJECT
  diff.c eval.c export.c files.c flags.c generate.c info.c inspect.c interrupt.c main.c
  option_list.c options.c outputs.c perturb.c predict.c progress.c ranks.c record.c replay.c
  report.c sets.c sum.c sum_cuda.c sum_options.c sum_output.c train.c values.c verify.c)
target_include_directories(reprotree_commands PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(reprotree_commands PRIVATE reprotree_tree reprosum PkgConfig::jansson ${CSV_LIBRARY} m)
execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
set_property(SOURCE info.c PROPERTY COMPILE_DEFINITIONS REPROTREE_COMMIT="${commit}"
  REPROTREE_BUILD="$<CONFIG> for ${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}")
target_include_directories(reprotree_commands SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

if(REPROTREE_ORACLE)
  target_sources(reprotree_commands PRIVATE audit.c sum_judge.c)
  target_link_libraries(reprotree_commands PRIVATE reprosum_oracle reprotree_oracle)
  target_compile_definitions(reprotree_commands PRIVATE HAVE_ORACLE)
endif()

if(REPROTREE_WITH_MPI)
  target_sources(reprotree_commands PRIVATE mpi.c)
  target_link_libraries(reprotree_commands PRIVATE reprosum_mpi reprotree_mpi)
  set_property(SOURCE sum.c PROPERTY COMPILE_DEFINITIONS HAVE_MPI)
else()
  target_sources(reprotree_commands PRIVATE no_mpi.c)
endif()

add_executable(reprotree)
target_link_libraries(reprotree PRIVATE reprotree_commands)
set_target_properties(reprotree PROPERTIES LINKER_LANGUAGE C)
