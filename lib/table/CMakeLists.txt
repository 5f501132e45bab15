find_package(Iconv REQUIRED) # part of libc, but for macOS

add_layer(reprotree_table
  SOURCES text/captions.c text/cell.c text/number.cpp text/spelling.c text/text.c text/time.c
          columns/array.c columns/cite.c columns/dictionary.c columns/groups.c columns/levels.c
          columns/table.c columns/take.c columns/tally.c columns/thin.c
          gpu/features.c schema/missing.c schema/names.c schema/schema.c
          binding/binding.c binding/categories.c binding/census.c binding/columns.c binding/find.c
          binding/match.c binding/memory.c binding/plan.c binding/report.c binding/resume.c
          binding/terms.c binding/totals.c binding/values.c binding/warnings.c
          read/assign_files.c read/by_rank.c read/foreign.c read/gzip.c read/read.c read/source.c
          read/arrow/column.c read/arrow/stream.c read/delimited/cells.c read/delimited/header.c
          read/delimited/list.c read/delimited/records.c read/delimited/rows.c
          read/delimited/sample.c read/delimited/sheet.c read/libsvm/matrix.c read/libsvm/syntax.c
          read/npy/array.c read/npy/matrix.c
  USES reprotree_runtime
  LINKS deps::fast_float deps::xxhash deps::zlib Iconv::Iconv)

# The fast_float shim uses nothing from the C++ run-time library.
set_source_files_properties(text/number.cpp PROPERTIES COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")
set_target_properties(reprotree_table PROPERTIES LINKER_LANGUAGE C)
