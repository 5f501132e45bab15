/* Counting a node's rows in one column. */
#include "hist/bins/bin_rule.h"
#include "hist/bins/matrix.h"
#include "hist/sorting/entries.h"

void rt_count_by_bin(int64_t *counts, const rt_matrix *matrix, size_t segment, const uint32_t *rows,
                     size_t count)
{
    const rt_bin_column column = matrix->columns[segment];
    memset(counts, 0, (matrix->cuts->segments[segment].bins + 1) * sizeof *counts);
    if (column.sparse) {
        counts[column.zero_bin] = (int64_t)count;
        for (size_t i = 0, e = 0;
             rt_next_common(&i, rows, count, &e, column.entry_rows, column.count); i++, e++) {
            counts[rt_bin_at(column.bins, column.log_width, e)]++;
            counts[column.zero_bin]--;
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = rt_bin_at(column.bins, column.log_width, rows[i]);
        counts[column.bin_of_code ? column.bin_of_code[code] : code]++;
    }
}
