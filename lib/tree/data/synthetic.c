/* Synthetic tables. A cell is a pure function of the seed, its row and its column. */
#include "reprosum/math/elementary_rule.h"
#include "runtime/host_state.h"
#include "runtime/threads/parallel.h"
#include "table/columns/storage.h"
#include "tree/data/random_rule.h"
#include "tree/settings/settings.h"

#include <math.h>
#include <stdio.h>

enum {
    BLOCK_ROWS = 256,
    SIGNAL_FEATURES = 8,
    USUAL_CLASSES = 4,
    MOST_WEIGHT_SPREAD = 50,
    GROUP_ROWS = 32,
    RELEVANCES = 5
};

/* Streams of draws beside those of the features, which are numbered from 0. */
enum { NOISE = RT_MAX_COLUMNS, WEIGHT, DUPLICATE, FIRST_GAP };

typedef enum feature_kind { NORMAL, WITH_GAPS, COUNT, FEW_LEVELS, MANY_LEVELS } feature_kind;

static const char *const colours[] = {"amber", "blue",  "coral", "green", "grey", "ivory",
                                      "lilac", "ochre", "plum",  "red",   "sand", "teal"};

typedef struct synthesis_job {
    rt_synthesis wanted;
    const rt_objective_info *objective;
    double *cells; /* row after row: the features, the label, the weight and the group */
    size_t columns;
} synthesis_job;

static feature_kind kind_of(const rt_synthesis *wanted, size_t feature)
{
    return wanted->mixed ? (feature_kind)(feature % (MANY_LEVELS + 1)) : NORMAL;
}

static size_t level_count(feature_kind kind)
{
    return kind == FEW_LEVELS ? 3 : kind == MANY_LEVELS ? RT_COUNT_OF(colours) : 0;
}

/* Marsaglia's polar method. */
static double normal(uint64_t seed, uint64_t row, uint64_t stream)
{
    for (uint64_t attempt = 0;; attempt++) {
        const uint64_t bits = rt_philox(seed, row, stream | attempt << 32);
        const double u = ((double)(uint32_t)bits + 0.5) * 0x1p-31 - 1;
        const double v = ((double)(bits >> 32) + 0.5) * 0x1p-31 - 1;
        const double s = u * u + v * v;
        if (s < 1)
            return u * sqrt(-2 * rs_log_rule(s) / s);
    }
}

/* Six decimals keep a CSV file short, and it reads back exactly. */
static double shorten(double x)
{
    return rint(x * 1e6) / 1e6 + 0.0;
}

/* Which of `count` equal parts of [-reach, reach] holds x, or lies nearest. */
static double part_of(double x, double reach, size_t count)
{
    return fmin(fmax(floor((x / reach + 1) / 2 * (double)count), 0), (double)(count - 1));
}

static double feature_cell(const rt_synthesis *wanted, uint64_t row, size_t feature, double x)
{
    const feature_kind kind = kind_of(wanted, feature);
    if (kind == WITH_GAPS && rt_philox(wanted->seed, row, FIRST_GAP + feature) % 10 == 0)
        return NAN;
    if (kind == COUNT)
        return floor(rs_exp_rule(x));
    if (level_count(kind)) /* scrambled, so that the order of the names says nothing */
        return fmod(5 * part_of(x, 2, level_count(kind)), (double)level_count(kind));
    return shorten(x);
}

static double label_cell(const synthesis_job *job, double y)
{
    const double mean = rs_exp_rule(y / 2);
    const rt_objective_info *o = job->objective;
    if (rt_has_classes(o))
        return part_of(y, 2.5, job->wanted.classes);
    switch (o->labels) {
    case RT_NON_NEGATIVE_LABELS:
        return o->metric == RT_METRIC_POISSON ? floor(2 * mean) : shorten(fmax(mean - 1, 0));
    case RT_POSITIVE_LABELS:
        return shorten(mean + 1e-6);
    case RT_RELEVANCE_LABELS:
        return part_of(y - 2, 3, RELEVANCES);
    default:
        return shorten(y);
    }
}

static void fill_row(double *cells, const synthesis_job *job, uint64_t row)
{
    const rt_synthesis *wanted = &job->wanted;
    if (wanted->mixed && rt_philox(wanted->seed, row, DUPLICATE) % 8 == 0)
        row -= row % 16;
    for (size_t f = 0; f < wanted->features; f++)
        cells[f] = normal(wanted->seed, row, f);
    double x[SIGNAL_FEATURES];
    for (size_t i = 0; i < SIGNAL_FEATURES; i++)
        x[i] = cells[i < wanted->features ? i : 0];
    for (size_t f = 0; f < wanted->features; f++)
        cells[f] = feature_cell(wanted, row, f, cells[f]);

    const double y = x[0] * x[1] + fabs(x[2]) - 0.8 + 0.7 * x[3] + (x[4] > 0 ? x[5] : -0.5 * x[4]) +
                     0.3 * (x[6] * x[6] - 1) * x[7] + 0.5 * normal(wanted->seed, row, NOISE);
    const uint64_t group = row / GROUP_ROWS, weighed = job->objective->ranks ? group : row;
    cells[wanted->features] = label_cell(job, y);
    cells[wanted->features + 1] =
        rs_exp_rule(wanted->weight_spread * normal(wanted->seed, weighed, WEIGHT));
    cells[wanted->features + 2] = (double)group;
}

static void fill_block(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const synthesis_job *job = job_;
    const rt_range block = rt_block_of(job->wanted.rows, BLOCK_ROWS, item);
    for (size_t row = block.first; row < block.first + block.count; row++)
        fill_row(job->cells + row * job->columns, job, job->wanted.first_row + row);
}

/* Named, so that a reader takes them for classes, and padded, so that they sort by number. */
static rt_status name_classes(rt_column *label, rt_arena *arena, size_t classes)
{
    const char **names = RT_NEW(arena, const char *, classes);
    RT_TRY(rt_arena_status(arena));
    for (size_t k = 0; k < classes; k++) {
        char name[32];
        snprintf(name, sizeof name, "c%0*zu", snprintf(NULL, 0, "%zu", classes - 1), k);
        names[k] = rt_arena_string(arena, name);
    }
    label->categorical = true;
    label->levels = names;
    label->level_count = classes;
    return rt_arena_status(arena);
}

static rt_status fill_table(rt_table *table, const rt_context *context, synthesis_job *job)
{
    const rt_synthesis *wanted = &job->wanted;
    job->columns = wanted->features + 3;
    job->cells = rt_arena_array(&table->arena, wanted->rows, job->columns * sizeof(double));
    RT_TRY(rt_arena_status(&table->arena));
    rt_parallel_for(context, rt_ceil_div(wanted->rows, BLOCK_ROWS), fill_block, job);

    for (size_t c = 0; c < job->columns; c++) {
        const rt_role role =
            c < wanted->features ? RT_FEATURE : (rt_role)(RT_LABEL + c - wanted->features);
        if ((role == RT_WEIGHT && wanted->weight_spread == 0) ||
            (role == RT_GROUP && !job->objective->ranks))
            continue;
        rt_column column = {.size = sizeof column,
                            .name = role == RT_LABEL   ? "y"
                                    : role == RT_GROUP ? "group"
                                                       : "weight",
                            .cells = job->cells + c,
                            .stride = (ptrdiff_t)(job->columns * sizeof(double))};
        if (role == RT_FEATURE) {
            char name[32];
            snprintf(name, sizeof name, "x%zu", c);
            column.name = rt_arena_string(&table->arena, name);
            column.level_count = level_count(kind_of(wanted, c));
            column.categorical = column.level_count > 0;
            column.levels = column.categorical ? colours : NULL;
        } else if (role == RT_LABEL && job->objective->link == RT_LINK_SOFTMAX) {
            RT_TRY(name_classes(&column, &table->arena, wanted->classes));
        }
        RT_TRY(rt_table_add(table, role, &column));
    }
    return rt_arena_status(&table->arena);
}

static rt_status settle(synthesis_job *job, const rt_synthesis *synthesis)
{
    rt_synthesis *wanted = &job->wanted;
    RT_TRY(rt_copy_sized(wanted, sizeof *wanted, synthesis, "rt_synthesis"));
    const char *name = wanted->objective ? wanted->objective : "regression";
    rt_settings settings = rt_default_settings();
    if (rt_settings_set(&settings, "objective", name) != RT_OK || !settings.objective)
        return RT_FAIL(
            RT_ERROR_ARGUMENT,
            "there is no kind of table %s; choose an objective, such as regression or binary",
            rt_quote(name).text);
    job->objective = rt_objective_in(&settings);

    if (!wanted->features)
        wanted->features = RT_SYNTHETIC_FEATURES;
    if (wanted->classes && job->objective->link != RT_LINK_SOFTMAX)
        return RT_FAIL(RT_ERROR_ARGUMENT, "only a multiclass table takes a number of classes");
    if (!wanted->classes)
        wanted->classes = job->objective->link == RT_LINK_SOFTMAX ? USUAL_CLASSES : 2;
    if (wanted->features > RT_MAX_COLUMNS - 2 || wanted->classes > RT_MAX_CLASSES)
        return RT_FAIL(RT_ERROR_ARGUMENT, "a synthetic table has at most %d columns and %d classes",
                       RT_MAX_COLUMNS, RT_MAX_CLASSES);
    if (!(wanted->weight_spread >= 0 && wanted->weight_spread <= MOST_WEIGHT_SPREAD))
        return RT_FAIL(RT_ERROR_ARGUMENT, "the spread of the weights must be from 0 to %d",
                       MOST_WEIGHT_SPREAD);
    return RT_OK;
}

rt_status rt_table_generate(rt_table **table, const rt_context *context,
                            const rt_synthesis *synthesis)
{
    RT_STANDARD_STATE();
    synthesis_job job;
    RT_TRY(settle(&job, synthesis));
    rt_table *made = NULL;
    RT_TRY(rt_table_create(&made, job.wanted.rows));
    const rt_status status = fill_table(made, context, &job);
    if (status == RT_OK)
        *table = made;
    else
        rt_table_free(made);
    return status;
}
