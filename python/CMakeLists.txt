find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT REPROTREE_ORACLE)
  message(FATAL_ERROR "The Python package needs REPROTREE_ORACLE")
endif()

# In an order in which each needs only those before it.
set(headers ${PROJECT_SOURCE_DIR}/lib/reprosum/include/reprosum.h
            ${PROJECT_SOURCE_DIR}/lib/reprosum/include/reprosum_oracle.h)
foreach(layer runtime table hist split tree)
  list(APPEND headers ${PROJECT_SOURCE_DIR}/lib/${layer}/include/reprotree/${layer}.h)
endforeach()
list(APPEND headers ${PROJECT_SOURCE_DIR}/lib/tree/include/reprotree/check.h
                    ${CMAKE_CURRENT_SOURCE_DIR}/native/loops.h)

add_custom_command(OUTPUT _native.c DEPENDS native/generate.py ${headers}
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/native/generate.py _native.c ${headers})
set_source_files_properties(_native.c PROPERTIES COMPILE_OPTIONS "-w;-O1")

# cffi keeps to Python's stable ABI, so one build serves every later Python.
Python_add_library(_native MODULE _native.c native/loops.c)
target_link_libraries(_native PRIVATE reprotree_tree reprosum_oracle)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/reprotree)
set_target_properties(_native PROPERTIES SUFFIX .abi3.so LINKER_LANGUAGE C C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS _native DESTINATION reprotree)
  install(TARGETS reprotree DESTINATION reprotree_command)
else() # this folder of the build then serves as PYTHONPATH
  file(MAKE_DIRECTORY ${package}/dask)
  file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/reprotree reprotree/*.py)
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/reprotree/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
