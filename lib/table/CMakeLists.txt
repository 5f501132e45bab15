find_package(FastFloat REQUIRED)

add_layer(reprotree_table
  SOURCES levels.c number.cpp phrase.c schema.c table.c
  USES reprotree_runtime
  LINKS FastFloat::fast_float)

# The fast_float shim uses nothing from the C++ run-time library.
set_source_files_properties(number.cpp PROPERTIES COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")
set_target_properties(reprotree_table PROPERTIES LINKER_LANGUAGE C)
