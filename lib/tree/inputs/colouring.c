/* A table is a graph that joins rows to columns by their cells, and this is colour refinement on
 * it, as in canonical labelling.
 *
 *  1. A column's colour is a hash of its cells and their rows' labels. That parts nearly all.
 *  2. Copies of a column step aside, and follow it at the end.
 *  3. Rows are hashed by the colours of their cells' columns, and tied columns by their rows.
 *  4. When that parts no more, the tied columns are symmetric, and any may go first. One is picked
 * in each connected component, and step 3 passes the choice on to the others. */
#include "tree/inputs/colouring.h"

#include "hist/sorting/entries.h"
#include "runtime/collective/collective.h"
#include "runtime/device/isa.h"
#include "table/columns/groups.h"
#include "table/gpu/features.h"
#include "tree/data/dataset.h"
#include "tree/inputs/kernels.h"
#include "tree/model/digest.h"
#include "tree/objectives/objective_rule.h"

#include <stdlib.h>

/* Only a table built for it takes more. What is still tied then goes by name and position. */
enum { MOST_PASSES = 64 };

typedef struct column {
    const rt_column *cells;
    const char *name;
    uint32_t feature, place;
    uint64_t first_colour, colour;
    uint64_t sum;            /* of the latest pass, modulo 2^64 */
    struct column *original; /* itself, unless it is a copy */
    size_t component;        /* a tied column of the same one, by its place among them */
} column;

typedef struct column_list {
    column **at;
    size_t count;
} column_list;

typedef struct graph {
    const rt_context *context;
    size_t rows;
    bool on_gpu;         /* the cells, during step 1 */
    uint64_t *keys;      /* of each row */
    uint64_t *copies;    /* that each row counts as, or NULL for 1 */
    uint64_t *settled;   /* each row's hash, but for the tied columns */
    size_t *tied_in_row; /* 1 + the place of one that has a cell there, or 0 */
    column_list tied;
} graph;

/* ---- Passes over cells ---- */

/* Up to RT_BLOCK_ROWS stored cells of the column at a place in its list. */
typedef struct run {
    column *of;
    size_t place, count;
    double values[RT_BLOCK_ROWS];
    const uint32_t *rows; /* or NULL if they follow from the first */
    size_t first_row;
} run;

RT_INLINE size_t row_of(const run *r, size_t i)
{
    return r->rows ? r->rows[i] : r->first_row + i;
}

typedef enum action { SUM_COLUMNS, COLOUR_ROWS, CONNECT_COLUMNS } action;

typedef struct pass {
    action action;
    const graph *graph;
    column_list columns;
    uint64_t *row_hashes;
    size_t *dense, dense_count; /* places */
} pass;

static size_t component_of(column_list tied, size_t place)
{
    while (tied.at[place]->component != place)
        place = tied.at[place]->component = tied.at[tied.at[place]->component]->component;
    return place;
}

/* A component goes by its first column. True if they were apart. */
static bool join(column_list tied, size_t a, size_t b)
{
    a = component_of(tied, a);
    b = component_of(tied, b);
    tied.at[rt_max(a, b)]->component = rt_min(a, b);
    return a != b;
}

RT_INLINE void act(const pass *p, const run *r)
{
    const graph *g = p->graph;
    uint64_t sum = 0;
    switch (p->action) {
    case SUM_COLUMNS:
        for (size_t i = 0; i < r->count; i++)
            sum += rt_hash_cell(p->row_hashes[row_of(r, i)], r->values[i], 0) *
                   (g->copies ? g->copies[row_of(r, i)] : 1);
        __atomic_fetch_add(&r->of->sum, sum, __ATOMIC_RELAXED);
        break;
    case COLOUR_ROWS:
        for (size_t i = 0; i < r->count; i++)
            p->row_hashes[row_of(r, i)] += rt_hash_cell(r->of->colour, r->values[i], 0);
        break;
    case CONNECT_COLUMNS:
        for (size_t i = 0; i < r->count; i++) {
            size_t *other = &g->tied_in_row[row_of(r, i)];
            if (r->values[i] != 0 && *other)
                join(p->columns, r->place, *other - 1);
            *other = r->values[i] != 0 ? r->place + 1 : *other;
        }
    }
}

RT_INLINE void act_on_dense(void *pass_, size_t item, size_t thread)
{
    (void)thread;
    const pass *p = pass_;
    const rt_range block = rt_block_of(p->graph->rows, RT_BLOCK_ROWS, item);
    run r = {.count = block.count, .first_row = block.first};
    for (size_t d = 0; d < p->dense_count; d++) {
        r.of = p->columns.at[r.place = p->dense[d]];
        rt_column_read(r.values, r.of->cells, block.first, block.count);
        r.rows = NULL;
        act(p, &r);
    }
}
RT_TASK_PER_ISA(act_on_dense);

static rt_status make_pass(const graph *g, action what, column_list columns, uint64_t *row_hashes)
{
    RT_SCOPED rt_arena scratch = {0};
    pass p = {what, g, columns, row_hashes, RT_NEW(&scratch, size_t, columns.count), 0};
    RT_TRY(rt_arena_status(&scratch));
    run r = {0};
    for (r.place = 0; r.place < columns.count; r.place++) {
        const rt_column *cells = (r.of = columns.at[r.place])->cells;
        if (!cells->sparse)
            p.dense[p.dense_count++] = r.place;
        for (size_t first = 0; cells->sparse && first < cells->entries; first += r.count) {
            r.count = rt_min(RT_BLOCK_ROWS, cells->entries - first);
            r.rows = cells->entry_rows + first;
            rt_entries_read(r.values, cells, (rt_range){first, r.count});
            act(&p, &r);
        }
    }
    const size_t blocks = p.dense_count ? rt_ceil_div(g->rows, RT_BLOCK_ROWS) : 0;
    rt_task *task = act_on_dense_for[g->context->execution.isa];
    if (what != CONNECT_COLUMNS)
        rt_parallel_for(g->context, blocks, task, &p);
    for (size_t block = 0; what == CONNECT_COLUMNS && block < blocks; block++)
        task(&p, block, 0);
    return RT_OK;
}

static rt_status sum_on_gpu(const graph *g, column_list columns, const uint64_t *row_hashes)
{
    RT_SCOPED rt_arena scratch = {0};
    rt_column *cells = RT_NEW(&scratch, rt_column, columns.count);
    uint64_t *sums = RT_NEW(&scratch, uint64_t, columns.count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t c = 0; c < columns.count; c++)
        cells[c] = *columns.at[c]->cells;
    RT_TRY(rt_cuda_hash_columns(sums, g->context, cells, columns.count, g->rows, row_hashes,
                                g->copies));
    for (size_t c = 0; c < columns.count; c++)
        columns.at[c]->sum = sums[c];
    return RT_OK;
}

/* Sets each column's sum, over all ranks. It goes in halves, whose sums cannot overflow. */
static rt_status sum_columns(const graph *g, column_list columns, uint64_t *row_hashes)
{
    RT_SCOPED rt_arena scratch = {0};
    int64_t *halves = RT_NEW(&scratch, int64_t, 2 * columns.count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t c = 0; c < columns.count; c++)
        columns.at[c]->sum = 0;
    RT_TRY(g->on_gpu ? sum_on_gpu(g, columns, row_hashes)
                     : make_pass(g, SUM_COLUMNS, columns, row_hashes));
    for (size_t c = 0; c < columns.count; c++) {
        halves[2 * c] = (uint32_t)columns.at[c]->sum;
        halves[2 * c + 1] = (uint32_t)(columns.at[c]->sum >> 32);
    }
    RT_TRY(rt_all_reduce(g->context, halves, 2 * columns.count, RT_SUM_INT64));
    for (size_t c = 0; c < columns.count; c++)
        columns.at[c]->sum = (uint64_t)halves[2 * c] + ((uint64_t)halves[2 * c + 1] << 32);
    return RT_OK;
}

/* ---- Orders ---- */

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_name(const column *a, const column *b)
{
    if (a->place != b->place)
        return compare(a->place, b->place);
    const int order = a->name ? strcmp(a->name, b->name) : 0;
    return order ? order : compare(a->feature, b->feature);
}

static int by_colour(const void *a_, const void *b_)
{
    const column *a = *(column *const *)a_, *b = *(column *const *)b_;
    return a->colour != b->colour ? compare(a->colour, b->colour) : by_name(a, b);
}

static int by_colour_and_sum(const void *a_, const void *b_)
{
    const column *a = *(column *const *)a_, *b = *(column *const *)b_;
    return a->colour == b->colour && a->sum != b->sum ? compare(a->sum, b->sum) : by_colour(a_, b_);
}

static int by_final_place(const void *a_, const void *b_)
{
    const column *a = *(column *const *)a_, *b = *(column *const *)b_;
    if (a->first_colour != b->first_colour)
        return compare(a->first_colour, b->first_colour);
    return a->original != b->original ? by_colour(&a->original, &b->original) : by_name(a, b);
}

/* Keeps the columns that share their colour, in order, and lists the others. Returns the number of
 * colours among those kept. */
static size_t keep_tied(column_list *tied, column_list *alone)
{
    qsort(tied->at, tied->count, sizeof(column *), by_colour);
    size_t kept = 0, colours = 0;
    for (size_t first = 0, end = 0; first < tied->count; first = end) {
        while (end < tied->count && tied->at[end]->colour == tied->at[first]->colour)
            end++;
        colours += end - first > 1;
        if (end - first == 1)
            alone->at[alone->count++] = tied->at[first];
        for (size_t c = first; end - first > 1 && c < end; c++)
            tied->at[kept++] = tied->at[c];
    }
    tied->count = kept;
    return colours;
}

/* ---- Step 1 ---- */

typedef struct sides {
    const graph *graph;
    const rt_table *table;
    uint64_t (*groups)[2]; /* or NULL */
} sides;

static void hash_block_of_sides(void *sides_, rt_range block, size_t thread)
{
    (void)thread;
    const sides *s = sides_;
    uint64_t *keys = s->graph->keys + block.first, *copies = s->graph->copies;
    double x[RT_BLOCK_ROWS];
    rt_column_read(x, &s->table->label, block.first, block.count);
    for (size_t i = 0; i < block.count; i++)
        keys[i] = rt_mix((s->groups ? s->groups[block.first + i][0] : 0) ^ rt_cell_bits(x[i]));
    for (size_t k = 0; RT_SINGLE_SIDES + k < rt_side_count(s->table); k++) {
        rt_column_read(x, rt_side(s->table, RT_SINGLE_SIDES + k), block.first, block.count);
        for (size_t i = 0; i < block.count; i++)
            keys[i] += rt_hash_cell(rt_mix(keys[i] + k), x[i], 0);
    }
    /* A whole weight counts as so many rows, which it must give the same model as. */
    rt_read_weights(x, s->table, block.first, block.count);
    for (size_t i = 0; copies && i < block.count; i++)
        copies[block.first + i] =
            x[i] < 0x1p32 && x[i] == floor(x[i]) ? (uint64_t)x[i] : rt_mix(rs_bits_of(x[i]));
}

static rt_status hash_sides(graph *g, rt_arena *arena, const rt_model *model, const rt_table *table)
{
    g->keys = RT_NEW(arena, uint64_t, g->rows);
    g->copies = rt_table_weight(table) ? RT_NEW(arena, uint64_t, g->rows) : NULL;
    const bool by_group = rt_objective_of(model)->ranks && rt_table_group(table);
    uint64_t(*groups)[2] = by_group ? rt_arena_array(arena, g->rows, sizeof *groups) : NULL;
    RT_TRY(rt_arena_status(arena));
    if (groups)
        RT_TRY(rt_group_keys(groups, table));
    rt_parallel_for_blocks(g->context, g->rows, RT_BLOCK_ROWS, hash_block_of_sides,
                           &(sides){g, table, groups});
    return RT_OK;
}

static uint64_t hash_levels(const rt_levels *levels)
{
    if (!levels)
        return 0;
    char hex[RT_FINGERPRINT_BYTES];
    rt_digest digest = rt_digest_begin();
    rt_digest_levels(&digest, levels);
    rt_digest_end(hex, &digest);
    hex[2 * sizeof(uint64_t)] = '\0';
    return strtoull(hex, NULL, 16);
}

/* ---- Step 2 ---- */

/* Columns that differ in their constraints are neither copies nor symmetric. */
static rt_status colour_by_constraints(column_list tied, const rt_constraints *c, size_t features)
{
    RT_SCOPED rt_arena scratch = {0};
    uint64_t *sets = RT_NEW(&scratch, uint64_t, features);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t s = 0; s < c->set_count; s++)
        for (size_t i = 0; i < c->sets[s].count; i++)
            if (i == 0 || c->sets[s].features[i] != c->sets[s].features[i - 1])
                sets[c->sets[s].features[i]] += rt_mix(s);
    for (size_t i = 0; i < tied.count; i++) {
        column *one = tied.at[i];
        const int64_t direction = c->directions ? c->directions[one->feature] : 0;
        one->colour = rt_mix(one->colour + sets[one->feature] + (uint64_t)direction);
    }
    return RT_OK;
}

/* Equal sums under hashes of the rows' positions show equal cells. The sums decide nothing else. */
static rt_status set_copies_aside(graph *g, uint64_t *row_hashes)
{
    for (size_t row = 0; row < g->rows; row++)
        row_hashes[row] = rt_mix(rt_mix(rt_rank(g->context)) + row);
    RT_TRY(sum_columns(g, g->tied, row_hashes));
    column **at = g->tied.at;
    qsort(at, g->tied.count, sizeof(column *), by_colour_and_sum);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < g->tied.count; first = end) {
        column *original = at[first];
        for (; end < g->tied.count && at[end]->colour == original->colour &&
               at[end]->sum == original->sum;
             end++)
            at[end]->original = original;
        original->colour = rt_mix(original->colour + (end - first));
        at[kept++] = original;
    }
    g->tied.count = kept;
    return RT_OK;
}

/* ---- Steps 3 and 4 ---- */

static rt_status refine(graph *g, uint64_t *row_hashes)
{
    for (size_t row = 0; row < g->rows; row++)
        row_hashes[row] = g->settled[row];
    RT_TRY(make_pass(g, COLOUR_ROWS, g->tied, row_hashes));
    RT_TRY(sum_columns(g, g->tied, row_hashes));
    for (size_t c = 0; c < g->tied.count; c++)
        g->tied.at[c]->colour = rt_mix(g->tied.at[c]->colour + g->tied.at[c]->sum);
    return RT_OK;
}

/* Columns are connected if some row has a cell other than 0 in both. */
static rt_status find_components(const graph *g)
{
    const column_list tied = g->tied;
    RT_SCOPED rt_arena scratch = {0};
    int64_t *firsts = RT_NEW(&scratch, int64_t, tied.count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t row = 0; row < g->rows; row++)
        g->tied_in_row[row] = 0;
    for (size_t c = 0; c < tied.count; c++)
        tied.at[c]->component = c;
    RT_TRY(make_pass(g, CONNECT_COLUMNS, tied, NULL));
    for (bool joined = true; joined;) {
        for (size_t c = 0; c < tied.count; c++)
            firsts[c] = (int64_t)component_of(tied, c);
        RT_TRY(rt_all_reduce(g->context, firsts, tied.count, RT_MIN_INT64));
        joined = false;
        for (size_t c = 0; c < tied.count; c++)
            joined |= join(tied, c, (size_t)firsts[c]);
        RT_TRY(rt_any(g->context, &joined));
    }
    return RT_OK;
}

/* The first column of each component gets a colour of its own, by its turn among those of its old
 * one. */
static rt_status break_symmetry(const graph *g)
{
    RT_TRY(find_components(g));
    uint64_t colour = 0, turn = 0;
    for (size_t c = 0; c < g->tied.count; c++) {
        column *one = g->tied.at[c];
        if (one->component != c)
            continue;
        turn = one->colour == colour ? turn + 1 : 1;
        colour = one->colour;
        one->colour = rt_mix(colour + turn);
    }
    return RT_OK;
}

/* `alone` lists the columns that are not tied, which join the rows' hashes only if need be. */
static rt_status part_ties(graph *g, rt_arena *arena, column_list alone)
{
    uint64_t *row_hashes = RT_NEW(arena, uint64_t, g->rows);
    g->tied_in_row = RT_NEW(arena, size_t, g->rows);
    RT_TRY(rt_arena_status(arena));
    g->settled = g->keys;
    for (size_t row = 0; row < g->rows; row++)
        g->settled[row] += rt_mix(g->copies ? g->copies[row] : 1);
    g->copies = NULL;
    RT_TRY(set_copies_aside(g, row_hashes));

    size_t colours = keep_tied(&g->tied, &alone);
    for (size_t passes = 0; g->tied.count && passes < MOST_PASSES; passes++) {
        RT_TRY(make_pass(g, COLOUR_ROWS, alone, g->settled));
        alone.count = 0;
        RT_TRY(refine(g, row_hashes));
        const size_t before = colours;
        colours = keep_tied(&g->tied, &alone);
        if (colours + alone.count > before)
            continue;
        RT_TRY(break_symmetry(g));
        colours = keep_tied(&g->tied, &alone);
    }
    return RT_OK;
}

rt_status rt_sort_by_content(rt_feature_list *features, const rt_model *model,
                             const rt_context *context, const rt_table *table,
                             const rt_constraints *constraints, const uint32_t *places)
{
    RT_SCOPED rt_arena arena = {0};
    const size_t count = features->count;
    column *columns = RT_NEW(&arena, column, count);
    const column_list all = {RT_NEW(&arena, column *, count), count};
    column_list alone = {RT_NEW(&arena, column *, count), 0};
    graph g = {.context = context,
               .rows = table->rows,
               .on_gpu = table->on_gpu,
               .tied = {RT_NEW(&arena, column *, count), count}};
    RT_TRY(hash_sides(&g, &arena, model, table));
    for (size_t c = 0; c < count; c++) {
        const uint32_t f = features->at[c];
        columns[c] = (column){&table->features[f], model->schema.features[f].name, f,
                              places ? places[f] : 0, .original = &columns[c]};
        all.at[c] = g.tied.at[c] = &columns[c];
    }

    RT_TRY(sum_columns(&g, all, g.keys));
    for (column *c = columns; c < columns + count; c++)
        c->first_colour = c->colour =
            rt_mix(c->sum + hash_levels(model->schema.features[c->feature].levels));
    if (keep_tied(&g.tied, &alone)) {
        RT_TRY(rt_fetch_features(&table, &arena, context));
        g.on_gpu = false;
        for (column *c = columns; c < columns + count; c++)
            c->cells = &table->features[c->feature];
        RT_TRY(colour_by_constraints(g.tied, constraints, table->feature_count));
        RT_TRY(part_ties(&g, &arena, alone));
    }
    qsort(all.at, count, sizeof(column *), by_final_place);
    for (size_t c = 0; c < count; c++)
        features->at[c] = all.at[c]->feature;
    return RT_OK;
}
