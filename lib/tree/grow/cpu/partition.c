/* A stable partition. A stretch that is one thread's work is divided in place. A longer one is cut
 * into chunks; each is divided into the spare list, and once all are counted, its two sides are
 * copied back to their places. */
#include "tree/grow/cpu/cpu.h"

enum { CHUNK_ROWS = 8192, ITEMS_PER_THREAD = 4, PARTITION_COST = 4 /* for each row */ };

typedef struct row_chunk {
    rt_row_split *split;
    rt_range rows;
    size_t lefts;
    size_t left_to, right_to;
} row_chunk;

typedef struct partition_job {
    const rt_row_list *list;
    row_chunk *chunks;
    rt_route_rows *route_rows;
} partition_job;

rt_status rt_cpu_prepare_list(rt_row_list *list, const rt_context *context, size_t most_splits,
                              size_t most_levels)
{
    (void)context, (void)most_levels;
    list->work = RT_NEW(&list->arena, row_chunk, most_splits + list->count / CHUNK_ROWS);
    return rt_arena_status(&list->arena);
}

static void list_chunk(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_row_list *list = job;
    const rt_range chunk = rt_block_of(list->count, CHUNK_ROWS, item);
    for (size_t row = chunk.first; row < chunk.first + chunk.count; row++)
        list->rows.host[row] = (uint32_t)row;
}

rt_status rt_cpu_list_rows(rt_row_list *list, const rt_context *context)
{
    rt_parallel_for(context, rt_ceil_div(list->count, CHUNK_ROWS), list_chunk, list);
    return RT_OK;
}

static bool is_whole(const row_chunk *chunk)
{
    return chunk->rows.count == chunk->split->stretch.count;
}

static void divide_chunk(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const partition_job *job = job_;
    row_chunk *chunk = &job->chunks[item];
    uint32_t *rows = job->list->rows.host + chunk->rows.first;
    uint32_t *spare = job->list->spare + chunk->rows.first;
    chunk->lefts = job->route_rows(spare, rows, chunk->rows.count, &chunk->split->route);
    const size_t rights = chunk->rows.count - chunk->lefts;
    if (is_whole(chunk))
        memcpy(rows + chunk->lefts, spare, rights * sizeof *rows);
    else
        memcpy(spare + rights, rows, chunk->lefts * sizeof *rows);
}

static void place_chunk(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const partition_job *job = job_;
    const row_chunk *chunk = &job->chunks[item];
    const uint32_t *spare = job->list->spare + chunk->rows.first;
    const size_t rights = chunk->rows.count - chunk->lefts;
    if (is_whole(chunk))
        return;
    memcpy(job->list->rows.host + chunk->left_to, spare + rights, chunk->lefts * sizeof *spare);
    memcpy(job->list->rows.host + chunk->right_to, spare, rights * sizeof *spare);
}

rt_status rt_cpu_partition(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                           size_t count)
{
    row_chunk *chunks = list->work, *end = chunks;
    size_t moved = 0, in_chunks = 0;
    for (size_t s = 0; s < count; s++)
        moved += splits[s].stretch.count;
    const size_t threads = rt_threads(context);
    const size_t share = threads == 1 ? moved : moved / (threads * ITEMS_PER_THREAD);
    for (size_t s = 0; s < count; s++) {
        const size_t length = splits[s].stretch.count;
        const size_t parts = length <= share ? length > 0 : rt_ceil_div(length, CHUNK_ROWS);
        in_chunks += parts > 1 ? length : 0;
        splits[s].left_count = 0;
        for (size_t part = 0; part < parts; part++) {
            rt_range rows = rt_part_of(splits[s].stretch.count, parts, part);
            rows.first += splits[s].stretch.first;
            *end++ = (row_chunk){.split = &splits[s], .rows = rows};
        }
    }
    partition_job job = {list, chunks, rt_grow_kernels_for(context).route_rows};
    rt_parallel_for_cost(context, (size_t)(end - chunks), PARTITION_COST * moved, divide_chunk,
                         &job);

    for (row_chunk *c = chunks; c < end; c++) {
        c->left_to = c->split->stretch.first + c->split->left_count;
        c->split->left_count += c->lefts;
    }
    /* A chunk's right side moves up by as many rows as go left from it and from later chunks. */
    for (row_chunk *c = chunks; c < end; c++)
        c->right_to = c->rows.first + (c->split->stretch.first + c->split->left_count - c->left_to);
    if (in_chunks)
        rt_parallel_for_cost(context, (size_t)(end - chunks), PARTITION_COST * in_chunks,
                             place_chunk, &job);
    return RT_OK;
}
