/* The readers of files. Each only parses: it fills the table's columns with numbers or with text,
 * and leaves what those mean to the binding. */
#ifndef RT_TABLE_READ_READER_H
#define RT_TABLE_READ_READER_H

#include "table/binding/binding.h"
#include "table/read/source.h"

static inline bool rt_reads_file(const rt_binding *binding, const rt_file *file)
{
    return binding->is_divided || file->owner == rt_rank(binding->context);
}

/* Lists the files of all ranks, and opens this rank's (assign_files.c). */
RT_CHECKED rt_status rt_assign_files(rt_binding *binding, const char *const *paths,
                                     size_t path_count);

RT_CHECKED rt_status rt_read_delimited(rt_binding *binding);
RT_CHECKED rt_status rt_read_libsvm(rt_binding *binding);
RT_CHECKED rt_status rt_read_npy(rt_binding *binding);

/* Text of one number a line is `maybe`: it is a column, or LibSVM rows that are all zeros. */
typedef enum rt_answer { RT_NO, RT_MAYBE, RT_YES } rt_answer;
rt_answer rt_is_libsvm(rt_text content);

/* Takes this rank's count, and fails if that is too many. */
RT_CHECKED rt_status rt_set_rows(rt_binding *binding, size_t rows);

/* Gives each column room for its rows, end to end in one buffer. */
RT_CHECKED rt_status rt_create_dense_cells(rt_binding *binding, rt_cell_type type);

#endif
