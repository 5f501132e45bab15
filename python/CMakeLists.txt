# In an order in which each needs only those before it.
set(headers ${PROJECT_SOURCE_DIR}/lib/reprosum/include/reprosum.h
            ${PROJECT_SOURCE_DIR}/lib/reprosum/include/reprosum_cuda.h
            ${PROJECT_SOURCE_DIR}/lib/reprosum/include/reprosum_matrix.h)
set(libraries reprotree_tree reprosum_matrix)
if(REPROTREE_WITH_ORACLE)
  list(APPEND headers ${PROJECT_SOURCE_DIR}/lib/reprosum/include/reprosum_oracle.h)
  list(APPEND libraries reprosum_oracle)
endif()
foreach(layer runtime table hist split tree)
  list(APPEND headers ${PROJECT_SOURCE_DIR}/lib/${layer}/include/reprotree/${layer}.h)
endforeach()
list(APPEND headers ${PROJECT_SOURCE_DIR}/lib/tree/include/reprotree/check.h
                    ${PROJECT_SOURCE_DIR}/lib/runtime/include/reprotree/frontend/gpu_arrays.h
                    ${PROJECT_SOURCE_DIR}/lib/table/include/reprotree/frontend/gpu_table.h
                    ${CMAKE_CURRENT_SOURCE_DIR}/native/loops.h)

add_custom_command(OUTPUT _native.c DEPENDS native/generate.py ${headers}
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/native/generate.py _native.c ${headers})
set_source_files_properties(_native.c PROPERTIES COMPILE_OPTIONS "-w;-O1")

add_library(python_binding OBJECT _native.c native/keys.c native/loops.c)
target_link_libraries(python_binding PUBLIC ${libraries})
target_include_directories(python_binding SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
set_target_properties(python_binding PROPERTIES C_VISIBILITY_PRESET hidden)

# add_package(TARGET FOLDER): outside a wheel, FOLDER then serves as PYTHONPATH.
# cffi keeps to Python's stable ABI, so one build serves every later Python.
function(add_package target folder)
  set(package ${folder}/reprotree)
  set(sources ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/reprotree)
  add_library(${target} MODULE)
  target_link_libraries(${target} PRIVATE python_binding)
  set_shared_link_options(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                        LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${package})
  if(NOT SKBUILD)
    file(MAKE_DIRECTORY ${package}/_estimators ${package}/dask ${package}/oracle)
    file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/*.py)
    foreach(module ${modules})
      file(CREATE_LINK ${sources}/${module} ${package}/${module} SYMBOLIC)
    endforeach()
  endif()
endfunction()

add_package(_native ${CMAKE_CURRENT_BINARY_DIR})
if(SKBUILD)
  # For the libraries of conda and Homebrew, which the system does not look for.
  set_target_properties(_native reprotree PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _native DESTINATION reprotree)
  install(FILES ${PROJECT_SOURCE_DIR}/CITATION.cff DESTINATION reprotree)
  install(TARGETS reprotree DESTINATION reprotree_command)
endif()
