#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s is false; the last error was: %s\n", file, line, condition,
            rt_error_message());
    abort();
}

bool succeeds(rt_status status)
{
    REQUIRE(status == RT_OK || (status != RT_ERROR_ABORTED && *rt_error_message()));
    return status == RT_OK;
}

static void hear(void *user, rt_severity severity, const char *text)
{
    (void)user, (void)severity;
    REQUIRE(strlen(text) > 0);
}

const rt_context *fuzz_context(void)
{
    static rt_context *context;
    const rt_execution execution = {.size = sizeof execution, .threads = 1, .on_message = hear};
    if (!context)
        REQUIRE(rt_context_create(&context, &execution) == RT_OK);
    return context;
}

/* A new file, since some file systems flush one that is truncated. */
void write_file(const char *path, const void *bytes, size_t length)
{
    unlink(path);
    FILE *stream = fopen(path, "wb");
    REQUIRE(stream && fwrite(bytes, 1, length, stream) == length && fclose(stream) == 0);
}

void check_table(const rt_table *table)
{
    rt_table *twin = NULL;
    double *cells = calloc(table->rows + 1, sizeof *cells);
    REQUIRE(cells && rt_table_create(&twin, table->rows) == RT_OK);
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++) {
        const rt_column *column = rt_column_by_id(table, column_id);
        if (!column->size || (column->sparse && !column->entries))
            continue;
        REQUIRE(rt_table_add(twin, rt_role_of_column(table, column_id), column) == RT_OK);
        rt_column_read(cells, column, 0, table->rows);
        for (size_t row = 0; column->levels && row < table->rows; row++)
            REQUIRE(isnan(cells[row]) || strlen(column->levels[(size_t)cells[row]]) > 0);
        REQUIRE(!table->rows || *rt_name_cell(table, column, table->rows - 1).text);
    }
    rt_table_free(twin);
    free(cells);
}

/* ---- The linker puts these in place of the system's ---- */

void *map_by_copying(void *address, size_t bytes, int protection, int flags, int descriptor,
                     off_t offset) __asm__("__wrap_mmap");
int unmap_copy(void *copy, size_t bytes) __asm__("__wrap_munmap");
int skip_sync(int descriptor) __asm__("__wrap_fsync");

/* AddressSanitizer would not see a read past the end of a mapped file. */
void *map_by_copying(void *address, size_t bytes, int protection, int flags, int descriptor,
                     off_t offset)
{
    (void)address, (void)protection, (void)flags;
    if (!bytes)
        return MAP_FAILED;
    void *copy = malloc(bytes);
    REQUIRE(copy && pread(descriptor, copy, bytes, offset) == (ssize_t)bytes);
    return copy;
}

int unmap_copy(void *copy, size_t bytes)
{
    (void)bytes;
    free(copy);
    return 0;
}

int skip_sync(int descriptor)
{
    (void)descriptor;
    return 0;
}
