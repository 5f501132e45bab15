add_library(reprotree_commands OBJECT
  options/flags.c options/help.c options/option_list.c options/options.c options/values.c
  support/files.c support/interrupt.c support/new_process.c support/outputs.c support/progress.c
  support/report.c support/sets.c
  ranks/ranks.c
  sum/cuda.c sum/options.c sum/output.c sum/groups.c sum/sum.c sum/terms.c
  commands/check.c commands/cv.c commands/diff.c commands/eval.c commands/export.c commands/generate.c commands/info.c
  commands/inspect.c commands/predict.c commands/replay.c commands/train.c commands/verify.c
  main.c)
target_include_directories(reprotree_commands PRIVATE .) # and not lib/, so only public headers are in reach
target_link_libraries(reprotree_commands PRIVATE reprotree_tree reprosum deps::jansson m)

if(REPROTREE_WITH_ORACLE)
  target_sources(reprotree_commands PRIVATE commands/audit.c sum/judge.c)
  target_link_libraries(reprotree_commands PRIVATE reprosum_oracle reprotree_oracle)
  target_compile_definitions(reprotree_commands PRIVATE HAVE_ORACLE)
endif()

if(REPROTREE_WITH_MPI)
  target_sources(reprotree_commands PRIVATE ranks/mpi.c)
  target_link_libraries(reprotree_commands PRIVATE reprosum_mpi reprotree_mpi)
  set_property(SOURCE sum/sum.c PROPERTY COMPILE_DEFINITIONS HAVE_MPI)
else()
  target_sources(reprotree_commands PRIVATE ranks/no_mpi.c)
endif()

add_executable(reprotree)
target_link_libraries(reprotree PRIVATE reprotree_commands)
set_target_properties(reprotree PROPERTIES LINKER_LANGUAGE C)
