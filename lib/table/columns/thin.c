/* A sample picks the columns. One pass flags their entries, and those are then fetched. */
#include "table/columns/thin.h"

#include "runtime/device/isa.h"

#include <string.h>

enum {
    LEAST_ROWS = 2048,
    LEAST_COLUMNS = 16,
    SAMPLE_ROWS = 256,
    THIN_BELOW_ONE_IN = 8,
    WORD_ROWS = 32,
    BLOCK_WORDS = RT_CACHE_LINE / sizeof(uint32_t),
    BLOCK_ROWS = BLOCK_WORDS * WORD_ROWS,
    MOST_ABREAST = 512
};

typedef struct thinning {
    size_t rows, blocks;
    rt_column **columns;
    size_t count;
    uint32_t *flags;  /* a bit for each row, in whole blocks, column after column */
    rt_column *twins; /* for each */
} thinning;

static uint32_t *flags_of(const thinning *t, size_t column)
{
    return t->flags + column * t->blocks * BLOCK_WORDS;
}

static bool looks_thin(const rt_column *column, size_t rows)
{
    size_t entries = 0;
    for (size_t i = 0; i < SAMPLE_ROWS && entries * THIN_BELOW_ONE_IN < SAMPLE_ROWS; i++) {
        const rt_range part = rt_part_of(rows, SAMPLE_ROWS, i); /* the rows may have a period */
        entries +=
            rt_stored_cell(column, part.first + (i * i * 2654435761U >> 16) % part.count) != 0;
    }
    return entries * THIN_BELOW_ONE_IN < SAMPLE_ROWS;
}

/* How many columns from `first` on lie side by side in each row. */
static size_t count_abreast(const thinning *t, size_t first)
{
    const rt_column *const *c = (const rt_column *const *)t->columns + first;
    size_t count = 1;
    while (first + count < t->count && count < MOST_ABREAST && c[count]->type == c[0]->type &&
           c[count]->stride == c[0]->stride &&
           (uintptr_t)c[count]->cells == (uintptr_t)c[0]->cells + count * rt_cell_bytes(c[0]->type))
        count++;
    return count;
}

RT_INLINE uint32_t is_entry(rt_cell_type type, const char *cell)
{
    const rt_column one = {.type = type, .cells = cell};
    return rt_stored_cell(&one, 0) != 0;
}

/* Sets a word for each of so many columns abreast, from some rows of the first. */
RT_INLINE void flag_word(rt_cell_type type, uint32_t *restrict words, const rt_column *column,
                         size_t abreast, rt_range rows)
{
    const ptrdiff_t stride = column->stride;
    const char *cells = (const char *)column->cells + (ptrdiff_t)rows.first * stride;
    memset(words, 0, abreast * sizeof *words);
    if (abreast == 1)
        for (uint32_t i = 0; i < (uint32_t)rows.count; i++)
            words[0] |= is_entry(type, cells + i * stride) << i;
    else
        for (uint32_t i = 0; i < (uint32_t)rows.count; i++)
            for (size_t c = 0; c < abreast; c++)
                words[c] |= is_entry(type, cells + i * stride + c * rt_cell_bytes(type)) << i;
}

RT_INLINE void flag_block(void *thinning_, size_t item, size_t thread)
{
    (void)thread;
    const thinning *t = thinning_;
    const rt_range block = rt_block_of(t->rows, BLOCK_ROWS, item);
    for (size_t first = 0, abreast = 0; first < t->count; first += abreast) {
        abreast = count_abreast(t, first);
        const size_t word_count = rt_ceil_div(block.count, WORD_ROWS);
        uint32_t words[BLOCK_WORDS][MOST_ABREAST + BLOCK_WORDS];
        for (size_t w = 0; w < word_count; w++) {
            rt_range rows = rt_block_of(block.count, WORD_ROWS, w);
            rows.first += block.first;
            if (t->columns[first]->type == RT_FLOAT32)
                flag_word(RT_FLOAT32, words[w], t->columns[first], abreast, rows);
            else
                flag_word(RT_FLOAT64, words[w], t->columns[first], abreast, rows);
        }
        for (size_t c = 0; c < abreast; c++)
            for (size_t w = 0; w < word_count; w++)
                flags_of(t, first + c)[item * BLOCK_WORDS + w] = words[w][c];
    }
}
RT_TASK_PER_ISA(flag_block);

RT_INLINE void count_entries(void *thinning_, size_t column, size_t thread)
{
    (void)thread;
    const thinning *t = thinning_;
    const uint32_t *flags = flags_of(t, column);
    size_t entries = 0;
    for (size_t w = 0; w < t->blocks * BLOCK_WORDS; w++)
        entries += (size_t)__builtin_popcount(flags[w]);
    t->twins[column].entries = entries;
}
RT_TASK_PER_ISA(count_entries);

static void fetch_entries(void *thinning_, size_t index, size_t thread)
{
    (void)thread;
    const thinning *t = thinning_;
    const rt_column dense = *t->columns[index], twin = t->twins[index];
    if (!twin.sparse)
        return;
    const uint32_t *flags = flags_of(t, index);
    uint32_t *rows = (uint32_t *)twin.entry_rows;
    for (size_t w = 0, e = 0; e < twin.entries; w++)
        for (uint32_t bits = flags[w]; bits; bits &= bits - 1)
            rows[e++] = (uint32_t)(w * WORD_ROWS + (size_t)__builtin_ctz(bits));
    for (size_t e = 0; e < twin.entries; e++) {
        const double value = rt_stored_cell(&dense, rows[e]);
        if (twin.type == RT_FLOAT32)
            ((float *)twin.cells)[e] = (float)value;
        else
            ((double *)twin.cells)[e] = value;
    }
    *t->columns[index] = twin;
}

/* A column that the sample misjudged stays as it is. */
static rt_status make_twins(const thinning *t, rt_arena *arena)
{
    for (size_t c = 0; c < t->count; c++) {
        const size_t entries = t->twins[c].entries, bytes = rt_cell_bytes(t->columns[c]->type);
        if (entries * THIN_BELOW_ONE_IN > 2 * t->rows)
            continue;
        rt_column *twin = &t->twins[c];
        *twin = *t->columns[c];
        twin->sparse = true;
        twin->entries = entries;
        twin->entry_rows = RT_NEW(arena, uint32_t, entries);
        twin->cells = rt_arena_array(arena, entries, bytes);
        twin->stride = (ptrdiff_t)bytes;
    }
    return rt_arena_status(arena);
}

rt_status rt_thin_features(rt_table *table, rt_arena *arena, const rt_context *context)
{
    RT_SCOPED rt_arena scratch = {0};
    thinning t = {.rows = table->rows, .blocks = rt_ceil_div(table->rows, BLOCK_ROWS)};
    for (size_t f = 0; t.rows >= LEAST_ROWS && f < table->feature_count; f++) {
        rt_column *column = &table->features[f];
        if (column->sparse || column->categorical || column->remainders ||
            !looks_thin(column, t.rows))
            continue;
        RT_TRY(rt_arena_reserve(&scratch, &t.columns, t.count + 1, sizeof(rt_column *)));
        t.columns[t.count++] = column;
    }
    if (t.count < LEAST_COLUMNS)
        return RT_OK;
    t.flags = rt_arena_array(&scratch, t.count, t.blocks * RT_CACHE_LINE);
    t.twins = RT_NEW(&scratch, rt_column, t.count);
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, t.blocks, flag_block_for[context->execution.isa], &t);
    rt_parallel_for(context, t.count, count_entries_for[context->execution.isa], &t);
    RT_TRY(make_twins(&t, arena));
    rt_parallel_for(context, t.count, fetch_entries, &t);
    return RT_OK;
}
