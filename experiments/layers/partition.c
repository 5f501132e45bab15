#include "bench.h"
#include "tree/grow/kernels.h"

/* A level of a tree whose every node halves its rows, on a feature of its own. */
enum { FEATURES = 28, ROWS = 1000000, LEVEL = 4, NODES = 1 << LEVEL, MIDDLE_BIN = 127 };

typedef struct job {
    const rt_context *context;
    rt_row_list list;
    const uint32_t *before;
    rt_row_split splits[NODES];
} job;

static void partition(void *job_)
{
    job *j = job_;
    memcpy(j->list.rows.host, j->before, ROWS * sizeof *j->before);
    must(rt_grow_kernels_for(j->context).partition(&j->list, j->context, j->splits, NODES));
}

static void deal_rows(job *j, const rt_matrix *matrix)
{
    uint32_t *rows = host_array(ROWS, sizeof *rows);
    uint8_t *node_of = host_array(ROWS, 1);
    for (size_t row = 0; row < ROWS; row++)
        node_of[row] = bench_random() % NODES;
    for (uint32_t node = 0, count = 0; node < NODES; node++) {
        const size_t first = count;
        for (uint32_t row = 0; row < ROWS; row++)
            if (node_of[row] == node)
                rows[count++] = row;
        const rt_split split = {.segment = node, .bin = MIDDLE_BIN};
        j->splits[node] =
            (rt_row_split){{first, count - first}, rt_route_of(matrix, &split, NULL), 0};
    }
    j->before = rows;
}

static void check_node(const job *j, const rt_row_split *split)
{
    const uint32_t *left = j->list.rows.host + split->stretch.first;
    const uint32_t *right = left + split->left_count;
    for (size_t i = 0; i < split->stretch.count; i++) {
        const uint32_t row = j->before[split->stretch.first + i];
        const bool goes_left = rt_bin_at(split->route.bins, 0, row) <= MIDDLE_BIN;
        check(row == (goes_left ? *left++ : *right++), "the partition");
    }
}

void bench_partition(void)
{
    const rt_table *table = table_of((rt_synthesis){.rows = ROWS, .features = FEATURES});
    const pool p = pool_of(bench_context((rt_execution){0}), table, 0, (rt_rounding){0}, 1);
    job j = {0};
    deal_rows(&j, p.matrix);
    for_each_isa(isa) {
        j.context = bench_context((rt_execution){.isa = isa});
        j.list = (rt_row_list){.count = ROWS, .spare = host_array(ROWS, sizeof(uint32_t))};
        must(RT_NEW_MIRROR(j.list.rows, &j.list.arena, j.context, ROWS));
        must(rt_grow_kernels_for(j.context).prepare_list(&j.list, j.context, NODES, 0));
        partition(&j);
        for (size_t node = 0; node < NODES; node++)
            check_node(&j, &j.splits[node]);
        /* Each node reads nearly every cache line of its column. */
        const bench_limit limit = {.bytes = NODES + 2 * sizeof(uint32_t)};
        measure((bench_case){"Partition of 16 nodes", "row", ROWS, limit}, isa, partition, &j);
        rt_arena_release(&j.list.arena);
    }
}
