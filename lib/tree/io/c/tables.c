#include "tree/io/c/tables.h"

#include "runtime/messages/error.h"
#include "table/schema/missing.h"
#include "table/text/number.h"
#include "tree/data/random_rule.h"

#include <stdlib.h>

enum { TEST_ROWS = 8, SHALLOW = 8 };

typedef struct writer {
    FILE *stream;
    const rt_model *model;
    const char *name;
    rt_arena arena;
    rt_missing missing;
    uint32_t *input_of; /* for each feature, 1 + its place among those that are split; or 0 */
    size_t inputs, nodes;
    bool has_sets;
    size_t *score_sets, set_words; /* 1 + where each score split's set starts, once it has one */
} writer;

#define FOR_EACH_NODE(node, model)                                                                 \
    for (const rt_tree *tree = (model)->trees;                                                     \
         tree && tree < (model)->trees + rt_model_trees(model); tree++)                            \
        for (const rt_node *(node) = tree->nodes; (node) < tree->nodes + tree->count; (node)++)

static const rt_levels *levels_of(const writer *w, size_t feature)
{
    return w->model->schema.features[feature].levels;
}

/* ---- Literals ---- */

/* In hexadecimal, since C does not promise to round decimals correctly. */
static void write_real(FILE *stream, double value)
{
    if (isfinite(value))
        fprintf(stream, "%a", value);
    else
        fputs(isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY", stream);
}

static void write_real_item(FILE *stream, double value)
{
    fputs("    ", stream);
    write_real(stream, value);
    fputs(",\n", stream);
}

static void write_reals(const writer *w, const char *name, const double *values, size_t count)
{
    fprintf(w->stream, "static const double %s[] = {\n", name);
    for (size_t i = 0; i < count; i++)
        write_real_item(w->stream, values[i]);
    fputs("    0};\n", w->stream);
}

/* In ASCII, and with no trigraph. Users' text goes nowhere else, and never into a comment. */
static void write_text_item(FILE *stream, const char *text)
{
    fputs("    \"", stream);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(stream, *c < ' ' || *c > '~' ? "\\%03o" : strchr("\"\\?", *c) ? "\\%c" : "%c", *c);
    fputs("\",\n", stream);
}

/* ---- Sizes, names and inputs ---- */

static void write_sizes(const writer *w)
{
    static const char *const links[] = {"IDENTITY", "LOG", "LOGIT", "SOFTMAX", "SORTED"};
    const rt_model *m = w->model;
    fprintf(w->stream,
            "#define FEATURES %zu\n#define BASE_MARGINS %zu\n#define OUTPUTS %zu\n#define LINK "
            "(int)%s\n"
            "#define INPUTS %zu\n#define TREES %zu\n#define HAS_SETS %d\n#define IS_DEEP %d\n"
            "#define MISSING_NUMBERS %zu\n#define MISSING_TIMES %zu\n#define TEST_ROWS %d\n\n",
            m->schema.feature_count, m->schema.base_margin_count, m->outputs,
            links[rt_link_of_predictions(m)], w->inputs, rt_model_trees(m), w->has_sets,
            rt_model_depth(m) > SHALLOW, w->missing.numbers.count, w->missing.times.count,
            TEST_ROWS);
    fprintf(
        w->stream,
        "const int %s_features = FEATURES, %s_base_margins = BASE_MARGINS, %s_outputs = OUTPUTS;\n",
        w->name, w->name, w->name);
}

static void write_names(const writer *w)
{
    char buffer[RT_SCORE_NAME_BYTES];
    fprintf(w->stream, "const char *const %s_feature_names[] = {\n", w->name);
    for (size_t f = 0; rt_model_feature_name(w->model, f); f++)
        write_text_item(w->stream, rt_model_feature_name(w->model, f));
    fprintf(w->stream, "    NULL};\nconst char *const %s_output_names[] = {\n", w->name);
    for (size_t k = 0; k < w->model->outputs; k++)
        write_text_item(w->stream, rt_model_output_name(buffer, w->model, k));
    fputs("    NULL};\n\n", w->stream);
}

typedef struct numbered {
    double value;
    size_t code;
} numbered;

static int by_value(const void *a, const void *b)
{
    const double x = ((const numbered *)a)->value, y = ((const numbered *)b)->value;
    return (x > y) - (x < y);
}

/* Lists the levels that a number in a row stands for, which words may be too, and counts them. */
static size_t list_numbers(numbered *list, const rt_levels *levels)
{
    size_t count = 0;
    for (size_t code = 0; code < levels->count; code++) {
        const char *name = levels->names[code];
        double value = 0;
        if (levels->values)
            list[count++] = (numbered){levels->values[code], code};
        else if (rt_level_value(&value, name) &&
                 rt_find_level(levels, rt_spell_number(value).text) == (float)code)
            list[count++] = (numbered){value, code};
    }
    qsort(list, count, sizeof *list, by_value);
    return count;
}

static void write_levels(const writer *w, const numbered *numbers, size_t count)
{
    fputs("static const double numbers[] = {\n", w->stream);
    for (size_t i = 0; i < count; i++)
        write_real_item(w->stream, numbers[i].value);
    fputs("    0};\nstatic const int32_t codes[] = {", w->stream);
    for (size_t i = 0; i < count; i++)
        fprintf(w->stream, "%s%zu,", i % 12 ? " " : "\n    ", numbers[i].code);
    fputs("\n    0};\nstatic const char *const words[] = {\n", w->stream);
    for (size_t f = 0; f < w->model->schema.feature_count; f++) {
        const rt_levels *levels = w->input_of[f] ? levels_of(w, f) : NULL;
        for (size_t i = 0; levels && !levels->values && i < levels->count; i++)
            write_text_item(w->stream, levels->names[i]);
    }
    fputs("    \"\"};\n", w->stream);
}

static rt_status write_inputs(writer *w)
{
    numbered *numbers = NULL;
    size_t numbers_before = 0, words_before = 0;
    fputs("static const struct input inputs[] = {\n", w->stream);
    for (size_t f = 0; f < w->model->schema.feature_count; f++) {
        const rt_levels *levels = levels_of(w, f);
        if (w->input_of[f] && !levels)
            fprintf(w->stream, "    {%zu, %s, 0, 0, 0, 0, 0},\n", f,
                    rt_model_feature_type(w->model, f) == RT_TIME ? "TIME" : "NUMBER");
        if (!w->input_of[f] || !levels)
            continue;
        RT_TRY(RT_RESERVE(&w->arena, numbers, numbers_before + levels->count + 1));
        const size_t count = list_numbers(numbers + numbers_before, levels);
        const size_t words = levels->values ? 0 : levels->count;
        fprintf(w->stream, "    {%zu, LEVELS, %zu, %zu, %zu, %zu, %zu},\n", f, levels->count,
                numbers_before, count, words_before, words);
        numbers_before += count;
        words_before += words;
    }
    fputs("    {0, NUMBER, 0, 0, 0, 0, 0}};\n", w->stream);
    write_levels(w, numbers, numbers_before);
    write_reals(w, "missing_numbers", w->missing.numbers.at, w->missing.numbers.count);
    write_reals(w, "missing_times", w->missing.times.at, w->missing.times.count);
    return RT_OK;
}

/* ---- Trees ---- */

/* Where a node's set starts. Sets come in the order of the nodes, but a score split's only once. */
static size_t place_set(bool *is_new, writer *w, const rt_node *node)
{
    size_t own = 0, *place = node->score_split ? &w->score_sets[node->score_split - 1] : &own;
    if ((*is_new = !*place)) {
        *place = 1 + w->set_words;
        w->set_words += levels_of(w, node->feature)->count / 32 + 1;
    }
    return *place - 1;
}

static void write_node(writer *w, const rt_tree *tree, const rt_node *node, size_t root)
{
    const bool is_leaf = rt_is_leaf(tree->nodes, (size_t)(node - tree->nodes));
    bool is_new = false;
    fputs("    {", w->stream);
    if (node->apart)
        fprintf(w->stream, "%zu", place_set(&is_new, w, node));
    else
        write_real(w->stream, is_leaf ? node->leaf : node->threshold);
    fprintf(w->stream, ", %zu, %u, %s%s},\n", root + node->left,
            is_leaf ? 0 : w->input_of[node->feature] - 1,
            is_leaf       ? "LEAF"
            : node->apart ? "SET"
                          : "CUT",
            node->missing_left ? "" : "_RIGHT");
}

static void write_trees(writer *w)
{
    const size_t count = rt_model_trees(w->model);
    const rt_tree *trees = w->model->trees;
    fputs("\nstatic const struct node nodes[] = {\n", w->stream);
    for (size_t t = 0, root = 0; t < count; root += trees[t++].count) {
        fprintf(w->stream, "    /* Tree %zu, from node %zu */\n", t, root);
        for (size_t n = 0; n < trees[t].count; n++)
            write_node(w, &trees[t], &trees[t].nodes[n], root);
    }
    fprintf(w->stream, "    {0, %zu, 0, LEAF}};\nstatic const struct tree trees[] = {\n", w->nodes);
    for (size_t t = 0, root = 0; t < count; root += trees[t++].count)
        fprintf(w->stream, "    {%zu, %zu},\n", root, trees[t].depth);
    fprintf(w->stream, "    {%zu, 0}};\n", w->nodes);
}

static void write_sets(writer *w)
{
    w->set_words = 0;
    memset(w->score_sets, 0, w->model->score_split_count * sizeof *w->score_sets);
    fputs("static const uint32_t sets[] = {", w->stream);
    FOR_EACH_NODE(node, w->model)
    {
        bool is_new = false;
        const size_t first = node->apart ? place_set(&is_new, w, node) : 0;
        for (size_t i = 0; is_new && first + i < w->set_words; i++)
            fprintf(w->stream, "%s0x%x,", i % 8 ? " " : "\n    ",
                    (uint32_t)(node->apart[i / 2] >> i % 2 * 32));
    }
    fputs("\n    0};\n", w->stream);
}

/* ---- The self-test ---- */

/* Each cell is missing, or lies at one of its feature's splits, or just past it. */
static void draw_test_row(double *row, const writer *w, uint64_t number)
{
    uint64_t index = 0;
    FOR_EACH_NODE(node, w->model)
    {
        const uint64_t draw = rt_philox(number, index++, 0);
        const rt_levels *levels = levels_of(w, node->feature);
        if (rt_is_leaf(tree->nodes, (size_t)(node - tree->nodes)) || draw % 4)
            continue;
        const double value = levels      ? (double)(draw / 64 % (levels->count + 1))
                             : draw & 32 ? nextafter(node->threshold, INFINITY)
                                         : node->threshold;
        const bool is_missing =
            draw % 32 == 0 || (levels ? value == (double)levels->count
                                      : rt_lists_value(w->missing.numbers, value) ||
                                            rt_lists_value(w->missing.times, value));
        row[node->feature] = is_missing ? NAN : value;
    }
}

static void write_test_predictions(const writer *w, const double *row, double *margins,
                                   double *responses)
{
    const rt_model *model = w->model;
    memcpy(margins, model->base_margins, model->outputs * sizeof *margins);
    for (size_t t = 0; t < rt_model_trees(model); t++) {
        const rt_node *nodes = model->trees[t].nodes;
        size_t n = 0;
        while (!rt_is_leaf(nodes, n))
            n = nodes[n].left + rt_value_goes_right(&nodes[n], row[nodes[n].feature]);
        margins[t % model->outputs] += nodes[n].leaf;
    }
    const rt_link link = rt_link_of_predictions(model);
    const size_t count = rt_response_count(link, model->outputs);
    rt_respond(responses, link, margins, 1, model->outputs, 1, false);
    for (size_t k = count - model->outputs; k < count; k++)
        write_real_item(w->stream, responses[k * RT_BLOCK_ROWS]);
}

static rt_status write_self_test(writer *w)
{
    const size_t features = w->model->schema.feature_count;
    double *rows = RT_NEW(&w->arena, double, TEST_ROWS *features);
    double *margins = RT_NEW(&w->arena, double, w->model->outputs);
    double *responses = RT_NEW(&w->arena, double, (w->model->outputs + 1) * RT_BLOCK_ROWS);
    RT_TRY(rt_arena_status(&w->arena));
    fputs("\nstatic const double test_rows[] = {\n", w->stream);
    for (size_t r = 0; r < TEST_ROWS; r++) {
        double *row = rows + r * features;
        for (size_t f = 0; f < features; f++)
            row[f] = NAN;
        draw_test_row(row, w, r);
        for (size_t f = 0; f < features; f++) {
            const rt_levels *levels = isnan(row[f]) ? NULL : levels_of(w, f);
            if (!w->input_of[f])
                continue;
            if (levels && !levels->values)
                fprintf(w->stream, "    %zu * WORD_MARK,\n", (size_t)row[f] + 1);
            else
                write_real_item(w->stream, levels ? levels->values[(size_t)row[f]] : row[f]);
        }
    }
    fputs("    0};\nstatic const double test_predictions[] = {\n", w->stream);
    for (size_t r = 0; r < TEST_ROWS; r++)
        write_test_predictions(w, rows + r * features, margins, responses);
    fputs("    0};\n", w->stream);
    return RT_OK;
}

static rt_status survey(writer *w)
{
    const rt_schema *schema = &w->model->schema;
    w->input_of = RT_NEW(&w->arena, uint32_t, schema->feature_count);
    w->score_sets = RT_NEW(&w->arena, size_t, w->model->score_split_count);
    RT_TRY(rt_arena_status(&w->arena));
    FOR_EACH_NODE(node, w->model)
    {
        w->nodes++;
        w->has_sets |= node->apart != NULL;
        w->input_of[node->feature] |= !rt_is_leaf(tree->nodes, (size_t)(node - tree->nodes));
    }
    for (size_t f = 0; f < schema->feature_count; f++)
        w->input_of[f] = w->input_of[f] ? (uint32_t)++w->inputs : 0;
    if (w->nodes > INT32_MAX)
        return RT_FAIL(RT_ERROR_DATA, "a file of C holds at most %d nodes", INT32_MAX);
    return rt_missing_create(&w->missing, &w->arena, schema->layout.missing,
                             schema->text_is_categories);
}

static rt_status write_tables(writer *w)
{
    RT_TRY(survey(w));
    write_sizes(w);
    write_names(w);
    RT_TRY(write_inputs(w));
    write_reals(w, "base_margins", w->model->base_margins, w->model->outputs);
    write_trees(w);
    write_sets(w);
    return write_self_test(w);
}

rt_status rt_write_c_tables(FILE *stream, const rt_model *model, const char *name)
{
    writer w = {stream, model, .name = name};
    const rt_status status = write_tables(&w);
    rt_arena_release(&w.arena);
    return status;
}
