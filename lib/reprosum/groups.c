/* A result for each group of rows. Where fixed point serves, each group has its totals in a table.
 * The rows of any other group are sorted together, and taken as a segment. */
#include "reprosum/job/memory.h"
#include "reprosum/math/environment.h"
#include "reprosum/segments.h"
#include "reprosum/statistics/fixed.h"

enum {
    LOOKAHEAD = 24,         /* rows, to fetch their totals in time */
    CACHED_BYTES = 1 << 18, /* of a table that needs none */
    ROWS_PER_TOTAL = 4      /* that repay a table for one more thread */
};

typedef struct grouping {
    const rs_job *job;
    const size_t *group_of;
    size_t groups;
    double *results;
    bool *settled;
} grouping;

/* ---- In fixed point ---- */

/* One after another, for each thread. */
typedef struct tables {
    char *totals;
    size_t total_bytes, table_bytes, count;
    rs_fixing fixing;
} tables;

RS_INLINE bool add_rows(bool with_squares, bool looks_ahead, char *table, const grouping *g,
                        rs_fixing fixing, rs_span rest)
{
    const size_t total_bytes = with_squares ? sizeof(rs_fixed) : sizeof(rs_fixed_sum);
    const size_t groups = g->groups, end = rest.first + rest.count;
    while (rest.count) {
        RS_BUFFER(double, buffer, RS_BLOCK);
        const rs_span block = rs_next_block(&rest, g->job, RS_BLOCK);
        const double *x = rs_read_elements(buffer, g->job, &g->job->x, block);
        const size_t *group_of = g->group_of + block.first;
        for (size_t i = 0; i < block.count; i++) {
            if (group_of[i] >= groups)
                return false;
            if (looks_ahead && block.first + i + LOOKAHEAD < end &&
                group_of[i + LOOKAHEAD] < groups)
                __builtin_prefetch(table + group_of[i + LOOKAHEAD] * total_bytes, 1);
            rs_fixed_sum *sum = (rs_fixed_sum *)(table + group_of[i] * total_bytes);
            rs_fixed_change(sum, with_squares ? (rs_wide *)(sum + 1) : NULL, x[i], fixing, 1);
        }
    }
    return true;
}

/* Fails if a group is out of range. */
static bool fill_table(const tables *t, size_t index, const grouping *g)
{
    char *table = memset(t->totals + index * t->table_bytes, 0, t->table_bytes);
    const rs_span rows = rs_part_of((rs_span){0, g->job->x.count}, t->count, index);
    const bool is_large = t->table_bytes > CACHED_BYTES;
    if (rs_needs_squares(g->job))
        return is_large ? add_rows(true, true, table, g, t->fixing, rows)
                        : add_rows(true, false, table, g, t->fixing, rows);
    return is_large ? add_rows(false, true, table, g, t->fixing, rows)
                    : add_rows(false, false, table, g, t->fixing, rows);
}

static bool settle(const tables *t, const grouping *g, size_t group)
{
    rs_fixed all = {0};
    for (size_t index = 0; index < t->count; index++) {
        const rs_fixed_sum *own =
            (const rs_fixed_sum *)(t->totals + index * t->table_bytes + group * t->total_bytes);
        all.sum = (rs_fixed_sum){all.sum.units + own->units, all.sum.rows + own->rows,
                                 all.sum.minus_zeros + own->minus_zeros, all.sum.nans + own->nans,
                                 all.sum.strays + own->strays};
        if (rs_needs_squares(g->job))
            all.squares = rs_wide_sum(all.squares, *(const rs_wide *)(own + 1));
    }
    return rs_fixed_result(&g->results[group], &all.sum, &all.squares, t->fixing, g->job);
}

static rs_status try_fixed_point(const grouping *g)
{
    const size_t rows = g->job->x.count;
    const size_t threads = (size_t)rs_threads_for(g->job, rows);
    const size_t repaid = rows / ROWS_PER_TOTAL / (g->groups + 1) + 1;
    tables t = {.total_bytes = rs_needs_squares(g->job) ? sizeof(rs_fixed) : sizeof(rs_fixed_sum),
                .count = repaid < threads ? repaid : threads,
                .fixing = rs_fixing_for(g->job, (rs_span){0, rows}, rows)};
    t.table_bytes = (g->groups * t.total_bytes / RS_PAGE_BYTES + 1) * RS_PAGE_BYTES;
    RS_SCOPED void *memory = t.totals = rs_allocate(t.count, t.table_bytes);
    if (!memory)
        return RS_ERROR_MEMORY;
    bool in_range = true;
#pragma omp parallel num_threads(threads)
    {
        RS_DEFAULT_ENVIRONMENT();
#pragma omp for schedule(static) reduction(&& : in_range)
        for (size_t index = 0; index < t.count; index++)
            in_range = fill_table(&t, index, g) && in_range;
#pragma omp for schedule(static)
        for (size_t group = 0; group < g->groups; group++)
            g->settled[group] = in_range && settle(&t, g, group);
    }
    return in_range ? RS_OK : RS_ERROR_LENGTH;
}

/* ---- As segments ---- */

/* A stable counting sort, so that a control adds each group in the order given. `places` starts as
 * each group's first. */
static rs_array sort_rows(char *sorted, size_t *places, const grouping *g, rs_array x, size_t count)
{
    const size_t parts = (size_t)g->job->options.parts, size = rs_size_of(x.type);
    for (size_t row = 0; row < x.count; row++) {
        if (g->settled[g->group_of[row]])
            continue;
        const char *term = (const char *)x.data + (ptrdiff_t)row * x.stride;
        char *place = sorted + places[g->group_of[row]]++ * parts * size;
        for (size_t p = 0; p < parts; p++)
            rs_copy_element(place + p * size, term + x.stride / (ptrdiff_t)parts * (ptrdiff_t)p,
                            x.type);
    }
    return (rs_array){sorted, count, (ptrdiff_t)(parts * size), x.type};
}

static rs_status sort_the_rest(const grouping *g)
{
    rs_job job = *g->job;
    RS_SCOPED void *offset_memory = rs_allocate(2 * g->groups + 1, sizeof(size_t));
    if (!offset_memory)
        return RS_ERROR_MEMORY;
    size_t *offsets = memset(offset_memory, 0, (g->groups + 1) * sizeof *offsets);
    size_t *places = offsets + g->groups + 1;
    for (size_t row = 0; row < job.x.count; row++) {
        if (g->group_of[row] >= g->groups)
            return RS_ERROR_LENGTH;
        offsets[g->group_of[row] + 1] += !g->settled[g->group_of[row]];
    }
    for (size_t group = 0; group < g->groups; group++)
        offsets[group + 1] += offsets[group];

    const size_t count = offsets[g->groups], parts = (size_t)job.options.parts;
    const bool has_y = rs_takes_pairs(job.operation);
    RS_SCOPED void *x = rs_allocate(count * parts, rs_size_of(job.x.type));
    RS_SCOPED void *y = rs_allocate(has_y ? count * parts : 0, rs_size_of(job.y.type));
    if (!x || !y)
        return RS_ERROR_MEMORY;
    job.x = sort_rows(x, memcpy(places, offsets, g->groups * sizeof *places), g, job.x, count);
    job.y = has_y
                ? sort_rows(y, memcpy(places, offsets, g->groups * sizeof *places), g, job.y, count)
                : job.x;
    RS_TRY(rs_job_prepare(&job));
    rs_run_segments(&(rs_segments){&job, offsets, g->groups, false, g->results, g->settled});
    return RS_OK;
}

rs_status rs_grouped(double *results, rs_operation operation, rs_array x, const rs_array *y,
                     const size_t *group_of, size_t groups, const rs_options *options)
{
    rs_job job;
    RS_TRY(rs_job_for(&job, operation, &x, y, options));
    if ((x.count && !group_of) || groups > PTRDIFF_MAX)
        return RS_ERROR_ARGUMENT;
    RS_TRY(rs_check_results(results, groups, &job));
    RS_TRY(rs_check_segmentable(&job));
    /* The results are kept apart until nothing can fail. */
    RS_SCOPED void *memory = rs_allocate(groups, sizeof *results + sizeof(bool));
    if (!memory)
        return RS_ERROR_MEMORY;
    const grouping g = {&job, group_of, groups, memory, (bool *)((double *)memory + groups)};
    memset(g.settled, false, groups);

    RS_DEFAULT_ENVIRONMENT();
    const bool can_fix = rs_can_fix(&job, job.x.count);
    if (can_fix)
        RS_TRY(try_fixed_point(&g));
    if (!can_fix || memchr(g.settled, false, groups))
        RS_TRY(sort_the_rest(&g));
    if (groups)
        memcpy(results, g.results, groups * sizeof *results);
    return RS_OK;
}

rs_status rs_grouped_sum(double *sums, rs_array x, const size_t *group_of, size_t groups,
                         const rs_options *options)
{
    return rs_grouped(sums, RS_SUM, x, NULL, group_of, groups, options);
}
