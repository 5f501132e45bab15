find_package(FastFloat REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_layer(reprotree_table
  SOURCES groups.c levels.c number.cpp phrase.c schema.c table.c take.c tally.c
          read/cell.c read/columns.c read/deal.c read/fill.c read/foreign.c read/gzip.c
          read/match.c read/names.c read/plan.c read/read.c read/remarks.c read/report.c
          read/resume.c read/source.c read/terms.c read/text.c
          read/libsvm/matrix.c read/libsvm/syntax.c read/npy/array.c read/npy/matrix.c
          read/delimited/captions.c
          read/delimited/categories.c read/delimited/delimited.c read/delimited/doubts.c
          read/delimited/header.c read/delimited/kinds.c read/delimited/list.c
          read/delimited/numbers.c read/delimited/records.c read/delimited/rows.c
          read/delimited/sample.c read/delimited/sheet.c read/delimited/totals.c
  USES reprotree_runtime
  LINKS FastFloat::fast_float ZLIB::ZLIB ${CSV_LIBRARY})

# The fast_float shim uses nothing from the C++ run-time library.
set_source_files_properties(number.cpp PROPERTIES COMPILE_OPTIONS "-fno-exceptions;-fno-rtti")
set_target_properties(reprotree_table PROPERTIES LINKER_LANGUAGE C)
