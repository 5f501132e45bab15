/* The options, the order of the steps, and the rows that are left out. */
#include "table/binding/binding.h"

#include "runtime/collective/agree.h"
#include "runtime/host_state.h"
#include "table/text/number.h"

#include <math.h>

_Static_assert(sizeof(rt_read_options) == offsetof(rt_read_options, date_order) + sizeof(char *),
               "a later member could lie in padding at the end, where `size` would not show it");

/* ---- Options ---- */

static rt_status agree_on_options(const rt_context *context, const rt_read_options *o)
{
    const rt_phrase others =
        rt_phrase_of("%d %d %d %d %d %d %d %d %d %d", (int)o->header, o->delimiter,
                     o->schema != NULL, o->features_only, (int)o->terms, o->skip_missing,
                     o->resuming, o->own_files, o->as_is, o->text_is_categories);
    const rt_fact facts[] = {{"the label", o->label},
                             {"the weight", o->weight},
                             {"the group", o->group},
                             {"the base margins", o->base_margin},
                             {"the keys", o->group_by},
                             {"the ignored columns", o->ignore},
                             {"the categorical columns", o->categorical},
                             {"the spellings of a missing cell", o->missing},
                             {"the encoding", o->encoding},
                             {"the decimal mark", o->decimal},
                             {"the order of dates", o->date_order},
                             {"their options for reading", others.text}};
    return rt_ranks(context) > 1 ? rt_agree_on_facts(context, facts, RT_COUNT_OF(facts)) : RT_OK;
}

static rt_status take_options(rt_binding *binding, const rt_read_options *given)
{
    rt_read_options *o = &binding->options;
    RT_TRY(rt_copy_sized(o, sizeof *o, given, "rt_read_options"));
    RT_TRY(agree_on_options(binding->context, o));
    if ((unsigned)o->header > RT_HEADER_NO)
        return RT_FAIL(RT_ERROR_ARGUMENT, "unknown header choice %d", (int)o->header);
    if (o->delimiter & 0x80 || (o->delimiter && strchr("\"\r\n", o->delimiter)))
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "{delimiter} must be an ASCII character, and not a quote or a line end");
    const rt_reading mark = rt_reading_named(o->decimal);
    if (o->decimal && mark != RT_POINT && mark != RT_COMMA)
        return RT_FAIL(RT_ERROR_ARGUMENT, "{decimal} must be a point or a comma, not %s",
                       rt_quote(o->decimal).text);
    if (o->date_order && rt_reading_named(o->date_order) < RT_DMY)
        return RT_FAIL(RT_ERROR_ARGUMENT, "{date_order} must be dmy, mdy or ymd, not %s",
                       rt_quote(o->date_order).text);
    if (o->resuming && (!o->schema || o->features_only))
        return RT_FAIL(RT_ERROR_ARGUMENT, "resuming needs a schema, and excludes features_only");
    if (o->schema) {
        o->missing = o->missing ? o->missing : o->schema->layout.missing;
        o->text_is_categories = o->schema->text_is_categories;
        binding->may_be_one_column =
            o->features_only && rt_schema_side_count(o->schema) == RT_SINGLE_SIDES &&
            o->schema->feature_count == 1 && !o->schema->features[0].levels && !o->base_margin;
    }
    RT_TRY(rt_check_terms_options(binding));
    return rt_missing_create(&binding->missing, &binding->scratch, o->missing,
                             o->text_is_categories);
}

rt_cell rt_bind_cell(const rt_binding *binding, size_t column_id, rt_text text, rt_reading reading)
{
    const rt_read_options *o = &binding->options;
    const rt_missing *missing = &binding->missing;
    const rt_text bare = rt_trim(text);
    const bool is_listed = rt_lists_word(missing, bare);
    if (!bare.length || (is_listed && !missing->is_usual))
        return (rt_cell){RT_IS_MISSING, .value = RT_MISSING};

    rt_cell cell = rt_read_cell(bare, reading);
    if (o->terms && column_id >= binding->table->feature_count) {
        if (cell.traits == RT_MAY_BE_MISSING) /* NaN is a term like any other */
            return (rt_cell){RT_IS_REAL, .value = NAN};
        if (!(cell.traits & RT_NUMERALS) && rt_parse_hexadecimal(&cell.value, bare.at, bare.length))
            cell.traits = RT_IS_REAL | (isinf(cell.value) ? RT_OVERFLOWS : 0);
    }
    if (is_listed)
        return (rt_cell){RT_MAY_BE_MISSING, .value = RT_MISSING};
    const bool is_marker = cell.traits & (RT_FIGURES | RT_IS_QUANTITY)
                               ? rt_lists_value(missing->numbers, cell.value)
                               : cell.traits & (RT_IS_DATE | RT_IS_CLOCK) &&
                                     !(cell.traits & RT_ORDER_MATTERS) &&
                                     rt_lists_value(missing->times, cell.value);
    if (is_marker && (o->terms || column_id < binding->table->feature_count))
        return (rt_cell){RT_IS_MISSING, .value = RT_MISSING};
    if (o->text_is_categories && !o->schema && binding->format == RT_DELIMITED &&
        !(cell.traits & RT_NUMERALS))
        return (rt_cell){RT_IS_WORD, .value = NAN};
    cell.traits |= bare.length < text.length ? RT_IS_PADDED : 0;
    return cell;
}

/* ---- Rows ---- */

/* Each run of lines is cut where one of its rows is left out. */
static rt_status keep_origins(rt_table *table, const uint32_t *rows, size_t count)
{
    if (!table->origin_count)
        return RT_OK;
    const rt_origin *old = table->origins, *end = old + table->origin_count;
    table->origins = NULL;
    table->origin_count = 0;
    for (size_t i = 0; !old->is_list && i < count; i++) {
        while (old + 1 < end && old[1].first_row <= rows[i])
            old++;
        RT_TRY(rt_add_origin(table,
                             (rt_origin){i, old->path, old->first_line + rows[i] - old->first_row,
                                         .is_array = old->is_array}));
    }
    return RT_OK;
}

static rt_status keep_rows(rt_binding *binding, const uint32_t *rows, size_t count)
{
    rt_table *table = binding->table, *copy = NULL;
    RT_TRY(rt_table_take(&copy, binding->context, table, rows, count));
    for (size_t column_id = 0; column_id < rt_column_count(table); column_id++)
        *rt_column_by_id(table, column_id) = *rt_column_by_id(copy, column_id);
    table->rows = count;
    rt_arena_release(&binding->cells);
    rt_arena_merge(&binding->cells, &copy->arena);
    return keep_origins(table, rows, count);
}

static const rt_column *lacks_term(const rt_table *table, size_t row)
{
    for (size_t side = 0; side < rt_side_count(table); side++)
        if (rt_side(table, side)->size && rt_is_missing(rt_cell_at(rt_side(table, side), row)))
            return rt_side(table, side);
    return NULL;
}

/* Of several columns of terms, each may keep a row that another lacks. */
static bool is_left_out(const rt_table *table, size_t row)
{
    if (!table->later_label_count)
        return lacks_term(table, row) != NULL;
    return table->weight.size && rt_is_missing(rt_cell_at(&table->weight, row));
}

bool rt_is_missing_term(double cell)
{
    return rt_is_missing(cell);
}

/* Those of a sum that lack a term or a factor, and those of files that have weight 0. */
static rt_status drop_rows(size_t *dropped, rt_binding *binding)
{
    const rt_table *table = binding->table;
    const bool in_terms = binding->options.terms;
    if (!in_terms && (!table->weight.size || binding->format == RT_MEMORY))
        return RT_OK;
    uint32_t *rows = RT_NEW(&binding->scratch, uint32_t, table->rows);
    RT_TRY(rt_arena_status(&binding->scratch));
    for (size_t row = 0; row < table->rows; row++) {
        const rt_column *lacking = in_terms ? lacks_term(table, row) : NULL;
        if (lacking && !binding->options.skip_missing)
            return RT_FAIL(
                RT_ERROR_DATA, "%s: the value is missing; fill it in, or leave out such rows%s",
                rt_name_cell(table, lacking, row).text,
                binding->format == RT_MEMORY ? "" : rt_phrase_of(" with {skip_missing}").text);
        rows[row - *dropped] = (uint32_t)row;
        *dropped +=
            in_terms ? lacking && is_left_out(table, row) : rt_cell_at(&table->weight, row) == 0;
    }
    return *dropped ? keep_rows(binding, rows, table->rows - *dropped) : RT_OK;
}

/* The top index of LibSVM is that of the lines which are left. */
static rt_status drop_last_indices(rt_binding *binding)
{
    rt_table *table = binding->table;
    size_t kept = table->feature_count;
    while (kept > 1 && !table->features[kept - 1].entries && table->features[kept - 1].sparse &&
           rt_layout_position(&table->layout, kept - 1) + table->feature_count - kept + 1 ==
               table->layout.columns)
        kept--;
    RT_TRY(rt_all_reduce_size(binding->context, &kept, RT_MAX_INT64));
    table->layout.columns -= table->feature_count - kept;
    table->feature_count = kept;
    table->notations = NULL;
    return RT_OK;
}

static rt_status settle_rows(rt_binding *binding)
{
    const rt_read_options *o = &binding->options;
    const rt_table *table = binding->table;
    size_t dropped = 0;
    RT_TRY(drop_rows(&dropped, binding));
    int64_t all[] = {(int64_t)table->rows, (int64_t)dropped};
    RT_TRY(rt_all_add(binding->context, all, sizeof all));
    if (all[1])
        rt_say(binding->context, RT_NOTE,
               o->terms ? "skipped %zu row%s with a missing value"
                        : "dropped %zu row%s of weight 0",
               (size_t)all[1], rt_plural((size_t)all[1]));
    if (o->terms)
        return RT_OK;
    if (!all[0] && binding->format != RT_MEMORY)
        return RT_FAIL(RT_ERROR_DATA, "%s%s no data rows%s", binding->files->path,
                       binding->file_count > 1 ? " and the other files have" : " has",
                       all[1] ? " but those of weight 0" : "");
    if (all[1] && binding->format == RT_LIBSVM && !o->schema)
        RT_TRY(drop_last_indices(binding));
    rt_report_table(binding, (size_t)all[0]);
    return RT_OK;
}

/* How many rows each file, or each part of the only one, has given. */
static rt_status find_holdings(rt_binding *binding)
{
    rt_table *table = binding->table;
    const size_t count = binding->is_divided ? rt_ranks(binding->context) : binding->file_count;
    int64_t *rows = RT_NEW(&binding->scratch, int64_t, count);
    table->holdings = RT_NEW(&table->arena, rt_holding, count);
    RT_TRY(rt_arena_status(&binding->scratch));
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t i = 0, f = 0; i < table->origin_count; i++) {
        while (binding->files[f].path != table->origins[i].path)
            f++;
        const size_t end =
            i + 1 < table->origin_count ? table->origins[i + 1].first_row : table->rows;
        rows[binding->is_divided ? rt_rank(binding->context) : f] +=
            (int64_t)(end - table->origins[i].first_row);
    }
    RT_TRY(rt_all_reduce(binding->context, rows, count, RT_SUM_INT64));
    for (size_t i = 0; i < count; i++)
        table->holdings[i] =
            (rt_holding){binding->is_divided ? i : binding->files[i].owner, (size_t)rows[i]};
    table->holding_count = count;
    return RT_OK;
}

/* ---- The steps ---- */

static rt_status take_steps(rt_binding *binding, const rt_read_options *options, rt_reader *read,
                            const void *input)
{
    RT_TRY(take_options(binding, options));
    RT_TRY(read(binding, input));
    const bool has_files = binding->format != RT_MEMORY && !binding->options.terms;
    if (has_files && binding->options.schema)
        RT_TRY(rt_check_weights_found(binding));
    RT_TRY(rt_bind_columns(binding));
    if (binding->captions)
        RT_TRY(rt_check_totals(binding));
    RT_TRY(settle_rows(binding));
    binding->table->is_bound = true;
    return has_files ? find_holdings(binding) : RT_OK;
}

rt_status rt_bind(rt_table **table, const rt_context *context, const rt_read_options *options,
                  rt_reader *read, const void *input)
{
    RT_STANDARD_STATE();
    *table = NULL;
    rt_binding binding = {0};
    const rt_context keeping = rt_keeping_remarks(&binding, context);
    binding.context = &keeping;
    RT_TRY(rt_abort_on_failure(context, rt_table_create(&binding.table, 0)));
    const rt_status status =
        rt_tell_remarks(&binding, context, take_steps(&binding, options, read, input));

    rt_arena_release(&binding.scratch);
    rt_arena_merge(&binding.table->arena, &binding.cells);
    if (status == RT_OK)
        *table = binding.table;
    else
        rt_table_free(binding.table);
    return rt_abort_on_failure(context, status);
}
