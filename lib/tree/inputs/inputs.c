#include "tree/inputs/inputs.h"

#include "runtime/threads/parallel.h"
#include "table/columns/groups.h"

#include <stdlib.h>

enum { BLOCK_ROWS = 512 };

/* What a split pays for its many candidates, as a number of levels. */
enum { LEVELS_PER_SET = 1, LEVELS_PER_SCORE = 2 };

enum { COUNTED_RELIEF = 3 }; /* the sets of a counted table pay less, as they stand in for scores */

enum { LARGE_LEVEL = 40 }; /* the rows of a level that is worth a place in sets */

enum { FEWEST_SET_LEVELS = 255, MOST_SET_LEVELS = 4095 }; /* by default */

/* What a many-levelled feature adds to the inputs. */
typedef struct statistics {
    rt_coded_column column;
    rt_scores *means; /* for each output */
} statistics;

typedef struct builder {
    rt_inputs *inputs;
    rt_arena *arena, scratch;
    const rt_context *context;
    const rt_input_sources *from;
    statistics *statistics; /* for each used feature; all zeros unless it is many-levelled */
} builder;

static bool is_many_levelled(const rt_model *model, size_t feature)
{
    const rt_levels *levels = model->schema.features[feature].levels;
    return levels && rt_are_many(levels->count + levels->unnamed, rt_rarity_of(&model->settings));
}

bool rt_any_is_many_levelled(const rt_model *model, rt_feature_list used)
{
    for (size_t u = 0; u < used.count; u++)
        if (is_many_levelled(model, used.at[u]))
            return true;
    return false;
}

/* ---- Statistics ---- */

typedef struct folding {
    uint8_t *of_rows;
    const rt_input_sources *from;
    uint64_t (*groups)[2]; /* or NULL */
} folding;

static void fold_block(void *folding_, rt_range block, size_t thread)
{
    (void)thread;
    const folding f = *(const folding *)folding_;
    const uint64_t seed = f.from->model->settings.seed, folds = f.from->model->settings.level_folds;
    for (size_t row = block.first; row < block.first + block.count; row++) {
        const rt_identity identity =
            f.groups ? (rt_identity){f.groups[row][0], f.groups[row][1]} : f.from->identities[row];
        f.of_rows[row] = (uint8_t)rt_fold_of(seed, identity, folds);
    }
}

/* A group's rows are compared with each other, so none may see another's label. */
static rt_status draw_folds(rt_folds *folds, builder *b)
{
    const rt_settings *settings = &b->from->model->settings;
    const rt_table *table = b->from->table;
    const bool by_group = rt_objective_in(settings)->ranks && rt_table_group(table);
    folding f = {RT_NEW(&b->scratch, uint8_t, table->rows), b->from,
                 by_group ? rt_arena_array(&b->scratch, table->rows, sizeof *f.groups) : NULL};
    RT_TRY(rt_arena_status(&b->scratch));
    if (f.groups)
        RT_TRY(rt_group_keys(f.groups, table));
    rt_parallel_for_blocks(b->context, table->rows, BLOCK_ROWS, fold_block, &f);
    *folds = (rt_folds){f.of_rows, settings->level_folds};
    return RT_OK;
}

static rt_status score_output(builder *b, rt_gradients *exact, size_t output, rt_folds folds)
{
    for (size_t row = 0; row < exact->rows; row++)
        exact->pairs.host[row] = b->from->gradients[output]->pairs.host[row];
    RT_TRY(RT_SEND(b->context, exact->pairs));
    RT_TRY(rt_gradients_round(exact, NULL));
    RT_TRY(RT_FETCH(b->context, exact->pairs));
    for (statistics *s = b->statistics; s < b->statistics + b->from->used.count; s++)
        if (s->means)
            RT_TRY(rt_score_by_mean(&s->means[output], b->arena, b->context, s->column,
                                    exact->pairs.host, folds));
    return RT_OK;
}

static rt_status gather_statistics(builder *b)
{
    const rt_input_sources *from = b->from;
    b->statistics = RT_NEW(&b->scratch, statistics, from->used.count);
    RT_TRY(rt_arena_status(&b->scratch));
    for (size_t u = 0; u < from->used.count; u++) {
        if (!is_many_levelled(from->model, from->used.at[u]))
            continue;
        b->statistics[u].means = RT_NEW(&b->scratch, rt_scores, from->model->outputs);
        RT_TRY(rt_count_level_rows(&b->statistics[u].column, &b->scratch, b->context,
                                   &from->table->features[from->used.at[u]], from->table->rows));
    }
    if (!from->scored)
        return RT_OK;

    rt_folds folds;
    rt_gradients *exact = NULL; /* on the widest grid, whatever the trees' is */
    RT_TRY(draw_folds(&folds, b));
    rt_status status = rt_gradients_create(&exact, b->context, from->table->rows, NULL);
    for (size_t k = 0; status == RT_OK && k < from->model->outputs; k++)
        status = score_output(b, exact, k, folds);
    rt_gradients_free(exact);
    return status;
}

/* ---- Columns ---- */

static rt_status append(builder *b, rt_input input, rt_column column)
{
    rt_table *table = &b->inputs->table;
    RT_TRY(RT_RESERVE(b->arena, table->features, table->feature_count + 1));
    RT_TRY(RT_RESERVE(b->arena, b->inputs->columns, table->feature_count + 1));
    b->inputs->columns[table->feature_count] = input;
    table->features[table->feature_count++] = column;
    return RT_OK;
}

typedef struct counted_level {
    int64_t rows;
    uint32_t code;
} counted_level;

static int commonest_first(const void *a_, const void *b_)
{
    const counted_level *a = a_, *b = b_;
    return a->rows != b->rows ? (a->rows > b->rows ? -1 : 1) : a->code < b->code ? -1 : 1;
}

static size_t set_levels_of(rt_coded_column column, const rt_input_sources *from)
{
    const rt_settings *settings = &from->model->settings;
    if (settings->max_set_levels != RT_OPEN_INTEGER)
        return settings->max_set_levels;
    if (from->counted)
        return MOST_SET_LEVELS;
    size_t large = 0;
    for (size_t level = 0; level < column.levels; level++)
        large += column.level_rows[level] >= LARGE_LEVEL;
    return rt_min(rt_max(large, FEWEST_SET_LEVELS), MOST_SET_LEVELS);
}

/* Recodes a column to so many of its commonest levels, in their order. The others are missing. */
static rt_status keep_commonest(rt_input *input, rt_column *column, builder *b, rt_coded_column all,
                                size_t count)
{
    counted_level *counted = RT_NEW(&b->scratch, counted_level, all.levels);
    float *recode = RT_NEW(&b->scratch, float, all.levels);
    RT_TRY(rt_arena_status(&b->scratch));
    uint32_t *levels = RT_NEW(b->arena, uint32_t, count);
    const char **names = RT_NEW(b->arena, const char *, count);
    float *cells = RT_NEW(b->arena, float, all.rows);
    RT_TRY(rt_arena_status(b->arena));

    for (uint32_t code = 0; code < all.levels; code++)
        counted[code] = (counted_level){all.level_rows[code], code};
    qsort(counted, all.levels, sizeof *counted, commonest_first);
    for (uint32_t code = 0, kept = 0; code < all.levels; code++) {
        const counted_level level = {all.level_rows[code], code};
        const bool is_kept = commonest_first(&level, &counted[count]) < 0;
        recode[code] = is_kept ? (float)kept : NAN;
        if (is_kept) {
            names[kept] = column->levels[code];
            levels[kept++] = code;
        }
    }
    for (size_t row = 0; row < all.rows; row++)
        cells[row] = isnan(all.codes[row]) ? NAN : recode[(size_t)all.codes[row]];
    input->levels = levels;
    column->cells = cells;
    column->levels = names;
    column->level_count = count;
    return RT_OK;
}

typedef struct hiding {
    float *shown;
    rt_coded_column column;
    const rt_input_sources *from;
} hiding;

static void hide_in_block(void *hiding_, rt_range block, size_t thread)
{
    (void)thread;
    const hiding h = *(const hiding *)hiding_;
    const uint64_t key = rt_round_key(h.from->model->settings.seed, 0, RT_DRAW_HIDDEN);
    for (size_t row = block.first; row < block.first + block.count; row++) {
        const float code = h.column.codes[row];
        const bool hides =
            !isnan(code) && rt_hides_level(key, h.from->identities[row],
                                           (uint64_t)h.column.level_rows[(size_t)code]);
        h.shown[row] = hides ? NAN : code;
    }
}

/* New levels may come even if none is rare: the rows may be copies, or visits of one patient. So a
 * few rows hide their level, and teach the trees to do without. */
static rt_status hide_levels(rt_coded_column *column, builder *b)
{
    hiding h = {RT_NEW(b->arena, float, column->rows), *column, b->from};
    RT_TRY(rt_arena_status(b->arena));
    rt_parallel_for_blocks(b->context, column->rows, BLOCK_ROWS, hide_in_block, &h);
    column->codes = h.shown;
    return RT_OK;
}

static rt_status append_scores(builder *b, rt_input own, size_t statistic, rt_scores scores)
{
    for (size_t row = 0; row < b->from->table->rows; row++)
        if (isnan(own.shown[row]))
            scores.of_rows[row] = NAN;
    const double penalty = b->from->model->settings.level_penalty;
    const rt_input input = {.feature = own.feature,
                            .charge = {.per_split = LEVELS_PER_SCORE * penalty},
                            .scores = scores.of_levels,
                            .statistic = (uint32_t)statistic,
                            .splits = rt_arena_array(b->arena, 2, sizeof *input.splits)};
    RT_TRY(rt_arena_status(b->arena));
    b->inputs->has_scores = true;
    return append(b, input,
                  (rt_column){.size = sizeof(rt_column),
                              .type = RT_FLOAT32,
                              .cells = scores.of_rows,
                              .stride = sizeof *scores.of_rows});
}

/* Levels whose labels are alike get no count score either: a split on it would name most. */
static rt_status append_feature(builder *b, uint32_t feature, const statistics *s)
{
    const rt_model *model = b->from->model;
    rt_input input = {.feature = feature};
    rt_column column = b->from->table->features[feature];
    if (!s->means)
        return append(b, input, column);
    const double penalty = model->settings.level_penalty / (b->from->counted ? COUNTED_RELIEF : 1);
    input.charge = (rt_charge){LEVELS_PER_SET * penalty, penalty};
    bool scored = false;
    for (size_t k = 0; k < model->outputs; k++)
        scored |= s->means[k].of_levels != NULL;
    rt_coded_column shown = s->column;
    if (scored) {
        RT_TRY(hide_levels(&shown, b));
        column.cells = input.shown = shown.codes;
    }
    const size_t most = set_levels_of(shown, b->from);
    if (shown.levels > most)
        RT_TRY(keep_commonest(&input, &column, b, shown, most));
    RT_TRY(append(b, input, column));
    if (!scored)
        return RT_OK;

    rt_scores counts;
    RT_TRY(rt_score_by_count(&counts, b->arena, s->column));
    RT_TRY(append_scores(b, input, RT_COUNT_STATISTIC, counts));
    for (size_t k = 0; k < model->outputs; k++)
        if (s->means[k].of_levels)
            RT_TRY(append_scores(b, input, RT_FIRST_MEAN_STATISTIC + k, s->means[k]));
    return RT_OK;
}

rt_status rt_inputs_create(rt_inputs *inputs, rt_arena *arena, const rt_context *context,
                           const rt_input_sources *sources)
{
    *inputs = (rt_inputs){.table = *sources->table};
    inputs->table.features = NULL;
    inputs->table.feature_count = 0;
    builder b = {.inputs = inputs, .arena = arena, .context = context, .from = sources};
    rt_status status = gather_statistics(&b);
    for (size_t u = 0; status == RT_OK && u < sources->used.count; u++)
        status = append_feature(&b, sources->used.at[u], &b.statistics[u]);
    rt_arena_release(&b.scratch);
    return status;
}
