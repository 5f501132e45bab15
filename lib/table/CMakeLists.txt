find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_layer(reprotree_table
  SOURCES columns/captions.c columns/cell.c columns/dictionary.c columns/groups.c columns/levels.c
          columns/number.cpp columns/phrase.c columns/table.c columns/take.c columns/tally.c
          columns/text.c columns/time.c
          schema/binding.c schema/categories.c schema/census.c schema/columns.c schema/find.c
          schema/match.c schema/memory.c schema/missing.c schema/names.c schema/plan.c
          schema/remarks.c schema/report.c schema/resume.c schema/schema.c schema/terms.c
          schema/totals.c schema/values.c
          read/deal.c read/foreign.c read/gzip.c read/read.c read/source.c
          read/arrow/column.c read/arrow/stream.c read/libsvm/matrix.c read/libsvm/syntax.c
          read/npy/array.c read/npy/matrix.c
          read/delimited/cells.c read/delimited/header.c read/delimited/list.c
          read/delimited/records.c read/delimited/rows.c read/delimited/sample.c
          read/delimited/sheet.c
  USES reprotree_runtime
  LINKS FastFloat::fast_float ZLIB::ZLIB ${CSV_LIBRARY})

# The fast_float shim uses nothing from the C++ run-time library.
set_source_files_properties(columns/number.cpp PROPERTIES COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")
set_target_properties(reprotree_table PROPERTIES LINKER_LANGUAGE C)
