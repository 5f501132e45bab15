/* Each column's way through the binding: as numbers, or as text that is values or categories. */
#include "table/binding/census.h"

#include "table/columns/dictionary.h"
#include "table/gpu/features.h"

#include <math.h>

/* ---- One type on all ranks ---- */

/* What a column is on some rank. The low bits are its rt_type, if it has a cell there. */
enum { HAS_LEVELS = 1 << 8, IS_CATEGORICAL = 1 << 9, IS_VERBATIM = 1 << 10, IS_ROUNDED = 1 << 11 };

static uint64_t describe(const rt_binding *binding, size_t column_id)
{
    const rt_column *column = rt_column_by_id(binding->table, column_id);
    const size_t stored = rt_stored_cells(column, binding->table->rows);
    const bool on_gpu = column_id < binding->table->feature_count && binding->table->on_gpu;
    bool has_cell = column->sparse || on_gpu, is_rounded = false;
    for (size_t i = 0; i < stored && !has_cell; i++)
        has_cell = !isnan(rt_stored_cell(column, i));
    if (column->remainders && rt_wants_exact_integers(binding, column_id))
        for (size_t i = 0; i < stored && !is_rounded; i++)
            is_rounded = column->remainders[i] != 0;
    return (uint64_t)has_cell << column->holds | (column->levels ? HAS_LEVELS : 0) |
           (column->categorical ? IS_CATEGORICAL : 0) | (column->verbatim ? IS_VERBATIM : 0) |
           (is_rounded ? IS_ROUNDED : 0);
}

/* The narrowest that holds them all. */
static rt_type common_type(uint64_t types)
{
    const uint64_t numbers = 1 << RT_NUMBER | 1 << RT_INTEGER | 1 << RT_BOOLEAN;
    if (types >> RT_TEXT & 1 || types >> RT_TIME & 1)
        return types >> RT_TEXT & 1 || types & numbers ? RT_TEXT : RT_TIME;
    return types & numbers ? (rt_type)__builtin_ctzll(types) : RT_NUMBER;
}

/* ---- Numbers ---- */

static rt_status make_dense(rt_binding *binding, rt_column *column)
{
    const size_t rows = binding->table->rows;
    double *cells = RT_NEW(&binding->cells, double, rows);
    double *remainders = column->remainders ? RT_NEW(&binding->cells, double, rows) : NULL;
    RT_TRY(rt_arena_status(&binding->cells));
    rt_column_read(cells, column, 0, rows);
    for (size_t e = 0; remainders && e < column->entries; e++)
        remainders[column->entry_rows[e]] = column->remainders[e];
    rt_set_cells(column, cells);
    column->remainders = remainders;
    column->sparse = false;
    return RT_OK;
}

/* Cells that are listed as missing become so. In a sum, that may be NaN. */
static rt_status mark_missing(rt_binding *binding, rt_column *column)
{
    const rt_missing *missing = &binding->missing;
    const rt_markers markers = column->holds == RT_TIME ? missing->times : missing->numbers;
    const bool marks_nan =
        binding->options.terms && !missing->is_usual && rt_lists_word(missing, rt_text_of("nan"));
    if (column->sparse && rt_lists_value(markers, 0))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "%s is sparse, where an absent entry is 0, so {missing} cannot list 0",
                       binding->files->path);
    const size_t stored =
        markers.count || marks_nan ? rt_stored_cells(column, binding->table->rows) : 0;
    double *cells =
        binding->owns_cells && column->type == RT_FLOAT64 ? (double *)column->cells : NULL;
    for (size_t i = 0; i < stored; i++) {
        const double cell = rt_stored_cell(column, i);
        if (!(isnan(cell) ? marks_nan : rt_lists_value(markers, cell)))
            continue;
        if (!cells) {
            cells = RT_NEW(&binding->cells, double, stored);
            RT_TRY(rt_arena_status(&binding->cells));
            for (size_t k = 0; k < stored; k++)
                cells[k] = rt_stored_cell(column, k);
            rt_set_cells(column, cells);
        }
        cells[i] = RT_MISSING;
    }
    return RT_OK;
}

static rt_phrase spell(double value, double remainder, rt_type type)
{
    if (type == RT_TIME)
        return rt_spell_time(value);
    if (type == RT_BOOLEAN)
        return rt_phrase_of(value ? "True" : "False");
    if (value != floor(value) || fabs(value) >= 1e31)
        return rt_phrase_of("%s", rt_spell_number(value).text);
    const int64_t split = 1000000000000000;
    const rt_int128 exact =
        (rt_int128)fabs(value) + (rt_int128)(value < 0 ? -remainder : remainder);
    return rt_phrase_of("%s%.0lld%0*lld", value < 0 ? "-" : "", (long long)(exact / split),
                        exact < split ? 1 : 15, (long long)(exact % split));
}

enum { SMALL_NUMBERS = 1 << 16 }; /* whole ones, whose codes are found without hashing */

/* Gives a column of numbers the levels that a file would spell. */
static rt_status spell_numbers(rt_binding *binding, rt_column *column, rt_type type)
{
    if (column->sparse)
        RT_TRY(make_dense(binding, column));
    const size_t rows = binding->table->rows;
    const bool narrow = rows <= (size_t)1 << FLT_MANT_DIG;
    void *codes = rt_arena_array(&binding->cells, rows, narrow ? sizeof(float) : sizeof(double));
    uint32_t *of_small = RT_NEW(&binding->scratch, uint32_t, rt_min(rows, SMALL_NUMBERS));
    RT_TRY(rt_arena_status(&binding->cells));
    RT_TRY(rt_arena_status(&binding->scratch));
    rt_dictionary numbers = {0}, texts = {0};
    for (size_t row = 0; row < rows && !texts.arena.refused_bytes; row++) {
        const double key[2] = {rt_stored_cell(column, row) + 0.0,
                               column->remainders ? column->remainders[row] + 0.0 : 0};
        const bool is_small = key[0] >= 0 && key[0] < (double)rt_min(rows, SMALL_NUMBERS) &&
                              key[0] == (uint32_t)key[0];
        uint32_t other = 0, *known = is_small ? &of_small[(uint32_t)key[0]] : &other;
        if (!*known && !isnan(key[0]))
            *known =
                1 + (uint32_t)rt_dictionary_add(&numbers, (rt_text){(const char *)key, sizeof key});
        if (numbers.count > texts.count)
            rt_dictionary_append(&texts, rt_text_of(spell(key[0], key[1], type).text));
        const double code = *known ? *known - 1.0 : RT_MISSING;
        if (narrow)
            ((float *)codes)[row] = (float)code;
        else
            ((double *)codes)[row] = code;
    }
    rt_arena_free(&binding->scratch, of_small);
    const rt_cell_type stored = narrow ? RT_FLOAT32 : RT_FLOAT64;
    *column = (rt_column){column->size,
                          column->name,
                          stored,
                          codes,
                          (ptrdiff_t)rt_cell_bytes(stored),
                          .categorical = column->categorical,
                          .holds = column->holds};
    const rt_status status = rt_arena_status(&numbers.arena);
    rt_arena_release(&numbers.arena);
    RT_TRY(rt_dictionary_hand_over(column, &binding->table->arena, &texts));
    return status;
}

/* No remainder can make up for the rounding of so long an integer, or of an id that an array had.
 */
static rt_status check_rounding(rt_binding *binding, const rt_column *column)
{
    const rt_table *table = binding->table;
    const bool is_id =
        column == &table->group && binding->format == RT_NPY && column->holds == RT_NUMBER;
    const int bits = column->type == RT_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    const bool matters = column->remainders && (column->categorical || binding->options.terms);
    for (size_t i = 0; (is_id || matters) && i < rt_stored_cells(column, table->rows); i++) {
        const size_t row = column->sparse ? column->entry_rows[i] : i;
        if (is_id && fabs(rt_stored_cell(column, i)) >= ldexp(1, bits))
            return rt_refuse_or_warn(
                binding,
                "%s: ids of 2^%d or more may have been rounded into one group; renumber them",
                rt_name_cell(table, column, row).text, bits);
        if (!matters || !isnan(column->remainders[i]))
            continue;
        RT_TRY(rt_refuse_or_warn(
            binding,
            "%s: an integer of over 31 digits is rounded to float64; write it with an exponent",
            rt_name_cell(table, column, row).text));
        ((double *)column->remainders)[i] = 0;
    }
    return RT_OK;
}

/* A label of 0 is surely meant. One of -1 or 99 may be, and so may any id; but a label of -999 or
 * 9999 is the marker that is listed as missing. */
static rt_status check_listed_targets(rt_binding *binding, const rt_column *column)
{
    const rt_table *table = binding->table;
    size_t first[2] = {SIZE_MAX, SIZE_MAX}; /* of the likely values, and of the markers */
    for (size_t row = table->rows; row-- > 0;) {
        double value = rt_cell_at(column, row);
        if (column->levels && !isnan(value))
            value = rt_read_numeral(rt_text_of(column->levels[(size_t)value])).value;
        if (value != 0 && rt_lists_value(binding->missing.numbers, value) &&
            !(table->weight.size && rt_cell_at(&table->weight, row) == 0))
            first[(value < -1 || value >= 999) && column != &table->group] = row;
    }
    static const char text[] = "%s is read as a value, since the numbers in {missing} apply only "
                               "to features; if it is missing, remove the row";
    rt_phrase likely, marker;
    RT_TRY(rt_cite(&likely, binding, column, first[0]));
    RT_TRY(rt_cite(&marker, binding, column, first[1]));
    if (*likely.text && !*marker.text)
        rt_remark(binding, RT_WARNING, text, likely.text);
    return *marker.text ? rt_refuse_or_warn(binding, text, marker.text) : RT_OK;
}

/* A spreadsheet shows 0.9 as 90%, whose value here is 90. Numbers in memory may have been converted
 * on purpose. */
static rt_status check_percentages(rt_binding *binding, size_t column_id)
{
    const rt_field *field = rt_field_of(binding, column_id);
    if (!field || !field->notation.unit || strcmp(field->notation.unit, "%") != 0 ||
        binding->notations[column_id].unit)
        return RT_OK;
    const rt_column *column = rt_column_by_id(binding->table, column_id);
    size_t first = SIZE_MAX;
    bool has_large = false;
    for (size_t i = rt_stored_cells(column, binding->table->rows); i-- > 0;) {
        const double size = fabs(rt_stored_cell(column, i));
        has_large |= size > 1;
        first = size > 0 && size < 1 ? (column->sparse ? column->entry_rows[i] : i) : first;
    }
    RT_TRY(rt_any(binding->context, &has_large));
    static const char text[] = "%s may be a fraction, but the model was trained on percentages, "
                               "and 90%% is 90; write the column with its %% signs";
    rt_phrase cell;
    RT_TRY(rt_cite(&cell, binding, column, has_large ? SIZE_MAX : first));
    if (*cell.text && binding->format != RT_MEMORY)
        return rt_refuse_or_warn(binding, text, cell.text);
    if (*cell.text)
        rt_remark(binding, RT_WARNING, text, cell.text);
    return RT_OK;
}

/* ---- Any column ---- */

/* Classes are named as they were given, if that says more than their values. */
static rt_status keep_label_texts(const rt_census *census)
{
    rt_table *table = census->binding->table;
    rt_census lasting = *census;
    rt_texts texts = {0};
    lasting.arena = &table->arena;
    if (census->binding->format == RT_MEMORY ? table->label.holds == RT_TEXT
                                             : census->traits & RT_IS_BOOLEAN)
        RT_TRY(rt_levels_with(&texts, &lasting, RT_FILLED | RT_MAY_BE_MISSING, RT_MAX_LEVELS));
    table->label_texts = texts.at;
    table->label_text_count = texts.at ? texts.count : 0;
    return RT_OK;
}

static rt_status bind_text(rt_binding *binding, size_t column_id)
{
    RT_SCOPED rt_arena arena = {0};
    rt_census census = {binding, column_id, rt_column_by_id(binding->table, column_id),
                        .arena = &arena};
    RT_TRY(rt_take_census(&census));
    if (census.column == &binding->table->label && !binding->options.schema)
        RT_TRY(keep_label_texts(&census));
    if (!census.column->categorical)
        RT_TRY(rt_bind_values(&census));
    return census.column->levels ? rt_bind_categories(&census) : RT_OK;
}

/* Whether numbers are spelled, to be checked against a model's levels. Numbers for its words are
 * most likely their codes, which rt_schema_encode refuses; a feature that learns new numbers needs
 * no check. */
static bool may_name_levels(const rt_binding *binding, const rt_levels *known, rt_type type,
                            bool is_side)
{
    if (!known || type == RT_BOOLEAN)
        return known != NULL;
    if (known->kind == RT_NUMBERS)
        return is_side || !rt_learns_levels(binding);
    return known->kind != RT_WORDS;
}

static rt_status bind_column(rt_binding *binding, size_t column_id, uint64_t found)
{
    const rt_table *table = binding->table;
    const rt_field *field = rt_field_of(binding, column_id);
    const rt_levels *known = field ? field->levels : NULL;
    rt_column *column = rt_column_by_id(table, column_id);
    if (found >> RT_OTHER & 1)
        return RT_FAIL(
            RT_ERROR_DATA,
            "%s: %s holds no numbers, booleans, times or text; convert it, or leave it out",
            rt_name_table(table).text, rt_name_column(table, column).text);
    const rt_type own = column->holds, type = common_type(found);
    const bool is_side = column_id >= table->feature_count && !binding->options.terms;
    column->categorical = found & IS_CATEGORICAL;
    column->remainders = found & IS_ROUNDED ? column->remainders : NULL;
    if (column->sparse && binding->options.terms)
        RT_TRY(make_dense(binding, column));
    if (!column->levels && !is_side)
        RT_TRY(mark_missing(binding, column));

    const bool names_categories =
        column->categorical &&
        (found & IS_ROUNDED || type == RT_TIME || may_name_levels(binding, known, type, is_side));
    if (!column->levels && (found & HAS_LEVELS || type == RT_TEXT || names_categories)) {
        RT_TRY(check_rounding(binding, column));
        RT_TRY(
            spell_numbers(binding, column,
                          own == RT_TIME && known && known->kind == RT_NUMBERS ? RT_NUMBER : own));
    }
    column->holds = type;
    column->verbatim = found & IS_VERBATIM;
    if (column->levels)
        RT_TRY(bind_text(binding, column_id));
    if (!column->levels) {
        RT_TRY(check_rounding(binding, column));
        RT_TRY(check_percentages(binding, column_id));
    }
    return is_side && binding->missing.numbers.count ? check_listed_targets(binding, column)
                                                     : RT_OK;
}

/* Features stay on a GPU only if they are plain numbers to all ranks, and to the model. */
static rt_status fetch_unless_plain(rt_binding *binding, const uint64_t *found)
{
    rt_table *table = binding->table;
    bool plain = !binding->missing.numbers.count;
    for (size_t f = 0; table->on_gpu && f < table->feature_count; f++) {
        const rt_field *field = rt_field_of(binding, f);
        plain &= found[f] == 1 << RT_NUMBER &&
                 !(field && (field->type == RT_TIME || field->notation.unit));
    }
    const rt_table *fetched = table;
    if (!plain)
        RT_TRY(rt_fetch_features(&fetched, &table->arena, binding->context));
    table->features = fetched->features;
    table->on_gpu = fetched->on_gpu;
    return RT_OK;
}

rt_status rt_bind_columns(rt_binding *binding)
{
    rt_table *table = binding->table;
    const size_t columns = rt_column_count(table), weight = table->feature_count + RT_WEIGHT_SIDE;
    uint64_t *found = RT_NEW(&binding->scratch, uint64_t, columns);
    table->notations = binding->notations = RT_NEW(&table->arena, rt_notation, columns);
    RT_TRY(rt_arena_status(&binding->scratch));
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t column_id = 0; column_id < columns; column_id++)
        found[column_id] =
            rt_column_by_id(table, column_id)->size ? describe(binding, column_id) : 0;
    RT_TRY(rt_all_or(binding->context, found, columns));
    RT_TRY(fetch_unless_plain(binding, found));
    if (table->weight.size) /* first, since a row of weight 0 decides nothing */
        RT_TRY(bind_column(binding, weight, found[weight]));
    for (size_t column_id = 0; column_id < columns; column_id++)
        if (column_id != weight && rt_column_by_id(table, column_id)->size)
            RT_TRY(bind_column(binding, column_id, found[column_id]));
    return RT_OK;
}
