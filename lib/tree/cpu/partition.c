/* A stable partition. Stretches are cut into chunks; each chunk is divided into the spare list,
 * and once all are counted, its two sides are copied back to their places. */
#include "tree/cpu/cpu.h"

enum { CHUNK_ROWS = 16384 };

struct rt_row_chunk {
    rt_row_split *split;
    rt_range rows;
    size_t lefts;
    size_t left_to, right_to;
};

typedef struct partition_job {
    const rt_row_list *list;
    rt_route_rows *route_rows;
} partition_job;

static void list_chunk(void *job, size_t item, size_t thread)
{
    (void)thread;
    const rt_row_list *list = job;
    const rt_range chunk = rt_block_of(list->count, CHUNK_ROWS, item);
    for (size_t row = chunk.first; row < chunk.first + chunk.count; row++)
        list->rows[row] = (uint32_t)row;
}

void rt_cpu_list_rows(rt_row_list *list, const rt_context *context)
{
    rt_parallel_for(context, rt_ceil_div(list->count, CHUNK_ROWS), list_chunk, list);
}

static void divide_chunk(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const partition_job *job = job_;
    struct rt_row_chunk *chunk = &job->list->chunks[item];
    uint32_t *rows = job->list->rows + chunk->rows.first;
    uint32_t *spare = job->list->spare + chunk->rows.first;
    chunk->lefts = job->route_rows(spare, rows, chunk->rows.count, &chunk->split->route);
    memcpy(spare + chunk->lefts, rows, (chunk->rows.count - chunk->lefts) * sizeof *rows);
}

static void place_chunk(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const partition_job *job = job_;
    const struct rt_row_chunk *chunk = &job->list->chunks[item];
    const uint32_t *spare = job->list->spare + chunk->rows.first;
    memcpy(job->list->rows + chunk->left_to, spare, chunk->lefts * sizeof *spare);
    memcpy(job->list->rows + chunk->right_to, spare + chunk->lefts,
           (chunk->rows.count - chunk->lefts) * sizeof *spare);
}

rt_status rt_cpu_partition(rt_row_list *list, const rt_context *context, rt_row_split *splits,
                           size_t count)
{
    size_t chunks = 0;
    RT_TRY(RT_RESERVE(&list->arena, list->chunks, count + list->count / CHUNK_ROWS));
    for (size_t s = 0; s < count; s++) {
        const size_t parts = rt_ceil_div(splits[s].stretch.count, CHUNK_ROWS);
        splits[s].left_count = 0;
        for (size_t part = 0; part < parts; part++) {
            rt_range rows = rt_part_of(splits[s].stretch.count, parts, part);
            rows.first += splits[s].stretch.first;
            list->chunks[chunks++] = (struct rt_row_chunk){.split = &splits[s], .rows = rows};
        }
    }
    partition_job job = {list, rt_tree_kernels_for(context).route_rows};
    rt_parallel_for(context, chunks, divide_chunk, &job);

    for (struct rt_row_chunk *c = list->chunks; c < list->chunks + chunks; c++) {
        c->left_to = c->split->stretch.first + c->split->left_count;
        c->split->left_count += c->lefts;
    }
    /* A chunk's right side moves up by as many rows as go left from it and from later chunks. */
    for (struct rt_row_chunk *c = list->chunks; c < list->chunks + chunks; c++)
        c->right_to = c->rows.first + (c->split->stretch.first + c->split->left_count - c->left_to);
    rt_parallel_for(context, chunks, place_chunk, &job);
    return RT_OK;
}
