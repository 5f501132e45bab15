add_library(experiment_support INTERFACE)
target_sources(experiment_support INTERFACE support.c)
target_include_directories(experiment_support INTERFACE . ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(experiment_support INTERFACE reprotree_tree deps::jansson deps::openmp m)
