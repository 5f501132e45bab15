add_executable(reprotree
  eval.c files.c generate.c info.c main.c options.c perturb.c predict.c progress.c report.c train.c
  verify.c)
target_include_directories(reprotree PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(reprotree PRIVATE reprotree_tree PkgConfig::jansson ${CSV_LIBRARY} m)
set_target_properties(reprotree PROPERTIES LINKER_LANGUAGE C)
target_include_directories(reprotree SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
