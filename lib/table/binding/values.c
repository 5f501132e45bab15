/* Whether a column of text holds numbers, booleans or times, and how they are to be read. */
#include "table/binding/census.h"

#include "runtime/threads/parallel.h"

#include <math.h>

enum { MAY_GROUP = RT_POINT_MAY_GROUP | RT_COMMA_MAY_GROUP, DATES = RT_IS_DATE | RT_IS_ODD_DATE };

static rt_notation known_notation(const rt_binding *binding, size_t column_id)
{
    const rt_field *field = rt_field_of(binding, column_id);
    return field ? field->notation : (rt_notation){0};
}

/* Why the column cannot be categories, or NULL if it can. */
static const char *need_of_values(const rt_census *c)
{
    const rt_role role = rt_role_of_column(c->binding->table, c->column_id);
    return c->binding->options.terms ? "as a term must be"
           : role == RT_WEIGHT       ? "as a weight must be"
           : role == RT_BASE_MARGIN  ? "as a base margin must be"
           : c->binding->table->later_label_count && (role == RT_LABEL || role == RT_LATER_LABEL)
               ? "as each of several labels must be"
           : c->binding->options.schema ? "which the model needs here"
                                        : NULL;
}

static rt_phrase or_categories(const rt_census *c)
{
    return need_of_values(c)
               ? (rt_phrase){""}
               : rt_phrase_of(", or read the column as categories with {categorical}");
}

/* ---- Decimal marks ---- */

/* Where the column has only marks that may also separate thousands. */
static rt_reading mark_by_surroundings(const rt_binding *binding, size_t column_id,
                                       rt_traits traits)
{
    const bool point = binding->marks & RT_HAS_POINT, comma = binding->marks & RT_HAS_COMMA;
    const bool semicolons = binding->delimiter == ';', commas = binding->delimiter == ',';
    const rt_reading trained = known_notation(binding, column_id).reading;
    if (point && (!comma || commas)) /* but semicolons go with decimal commas */
        return semicolons && traits & RT_COMMA_MAY_GROUP ? RT_AS_WRITTEN : RT_POINT;
    if (comma) /* a 1,2 elsewhere may be a list, so it takes semicolons too to make 1.234 large */
        return point || (!semicolons && traits & RT_POINT_MAY_GROUP) ? RT_AS_WRITTEN : RT_COMMA;
    if (semicolons && trained == RT_COMMA)
        return RT_COMMA;
    if (traits & RT_POINT_MAY_GROUP) /* programs write a point, and people write prices */
        return semicolons || trained == RT_COMMA || traits & (RT_COMMAS | RT_IS_PRICE)
                   ? RT_AS_WRITTEN
                   : RT_POINT;
    if (trained == RT_POINT || trained == RT_COMMA)
        return trained;
    return semicolons ? RT_COMMA : traits & RT_IS_IN_DOLLARS ? RT_POINT : RT_AS_WRITTEN;
}

rt_reading rt_decimal_mark(const rt_binding *binding, size_t column_id, rt_traits traits)
{
    const bool has_comma = traits & RT_HAS_COMMA;
    if (traits & RT_HAS_POINT || !(traits & (MAY_GROUP | RT_HAS_COMMA)))
        return has_comma ? RT_AS_WRITTEN : RT_POINT;
    /* One slip such as 1,5 is not to make thousands of every 1.234. */
    if (has_comma && (traits & RT_IS_DISPLAYED || !(traits & RT_POINT_MAY_GROUP)))
        return RT_COMMA;
    const rt_reading mark = binding->options.decimal
                                ? rt_reading_named(binding->options.decimal)
                                : mark_by_surroundings(binding, column_id, traits);
    return has_comma && mark == RT_POINT ? RT_AS_WRITTEN : mark;
}

bool rt_stand_as_written(const rt_binding *binding, size_t column_id, rt_traits traits)
{
    const rt_reading mark = rt_decimal_mark(binding, column_id, traits);
    return mark && !(traits & (mark == RT_POINT ? RT_COMMAS : RT_POINTS)) &&
           !(traits & RT_OVERFLOWS) &&
           !(traits & RT_IS_LONG && rt_wants_exact_integers(binding, column_id));
}

static rt_status choose_mark(rt_reading *mark, const rt_census *c)
{
    const bool were_numbers = c->binding->format == RT_MEMORY && c->column->holds != RT_TEXT;
    *mark = were_numbers && !(c->traits & RT_COMMAS)
                ? RT_POINT
                : rt_decimal_mark(c->binding, c->column_id, c->traits);
    if (c->traits & RT_OVERFLOWS)
        return rt_object(c, RT_REFUSE, RT_OVERFLOWS,
                         "is beyond the range of float64; write inf for infinity");
    if (c->traits & RT_HAS_POINT && c->traits & RT_HAS_COMMA) {
        const bool few_commas = rt_rows_with(c, RT_HAS_COMMA) <= rt_rows_with(c, RT_HAS_POINT);
        return rt_object(c, RT_REFUSE, few_commas ? RT_HAS_COMMA : RT_HAS_POINT,
                         "has a %s for its decimal mark, unlike other numbers in its column; use "
                         "one decimal mark%s",
                         few_commas ? "comma" : "point", or_categories(c).text);
    }
    return *mark ? RT_OK
                 : rt_object(
                       c, RT_REFUSE_OR_WARN, MAY_GROUP,
                       "may have a decimal mark or a thousands separator; name the decimal mark "
                       "with {decimal=.} or {decimal=,}");
}

/* ---- Units ---- */

static rt_status find_units(rt_texts *units, const rt_census *c)
{
    for (size_t level = 0; level < c->column->level_count; level++) {
        if (!(c->of_level[level] & RT_HAS_UNIT) || c->of_level[level] & RT_IS_WORD)
            continue;
        const rt_text unit = rt_cell_of_level(c, level, RT_AS_WRITTEN).unit;
        if (units->count && rt_text_equal(unit, rt_text_of(units->at[units->count - 1])))
            continue;
        const char *copy = rt_text_copy(c->arena, unit);
        RT_TRY(rt_arena_status(c->arena));
        RT_TRY(rt_texts_add(units, c->arena, copy));
    }
    return rt_texts_unite(units, c->arena, c->binding->context, SIZE_MAX);
}

/* A word after a number is its unit only if every number has it, or 5 k would pass for 5. */
static bool are_quantities(const rt_census *c, rt_texts units)
{
    const char *trained = known_notation(c->binding, c->column_id).unit;
    return units.count == 1 && !(c->traits & RT_FIGURES) &&
           (!rt_field_of(c->binding, c->column_id) || (trained && !strcmp(trained, units.at[0])));
}

/* A price may stand among bare numbers, but 0.4 among percentages may be 40%. */
static rt_status check_units(rt_census *c, rt_texts units)
{
    const char *unit = known_notation(c->binding, c->column_id).unit;
    size_t chosen = 0;
    while (chosen + 1 < units.count && strcmp(units.at[chosen], "%") != 0)
        chosen++;
    if (!unit && rt_field_of(c->binding, c->column_id) && !strcmp(units.at[chosen], "%"))
        RT_TRY(rt_object(c, RT_REFUSE_OR_WARN, RT_HAS_UNIT,
                         "is a percentage, but the model was trained on bare numbers, which may "
                         "have been fractions; write it as those were"));
    unit = unit ? unit : units.at[chosen];
    for (size_t level = 0; level < c->column->level_count; level++) {
        const rt_cell cell = rt_cell_of_level(c, level, RT_AS_WRITTEN);
        rt_set_suspect(c, level,
                       cell.unit.length ? !rt_text_equal(cell.unit, rt_text_of(unit))
                                        : !strcmp(unit, "%") && fabs(cell.value) > 0);
    }
    return rt_object(c, RT_REFUSE, RT_IS_SUSPECT,
                     "is not in %s, as other numbers of its column are or were in training; "
                     "convert them to one unit%s",
                     rt_quote(unit).text, or_categories(c).text);
}

/* ---- Dates and clocks ---- */

static rt_traits against(rt_reading order)
{
    return order >= RT_DMY ? (rt_traits)RT_NOT_DMY << (order - RT_DMY) : 0;
}

/* `*order` starts as that of the option, or else of the model. */
static rt_status choose_order(rt_reading *order, const rt_census *c)
{
    const rt_reading wanted = *order;
    if (c->traits & against(wanted))
        RT_TRY(
            c->binding->options.date_order
                ? rt_object(c, RT_REFUSE, against(wanted), "does not fit {date_order}; correct it")
                : rt_object(c, RT_WARN, against(wanted),
                            "is in another order than the dates in training; give {date_order}, "
                            "or rows that have no such date would be read as those were"));
    size_t fitting = 0;
    for (rt_reading r = RT_DMY; r <= RT_YMD; r++) {
        const bool is_far_fetched = r == RT_YMD && fitting && !(c->traits & RT_MAY_BE_YMD);
        if (c->traits & against(r))
            continue;
        if (r == wanted)
            return *order = r, RT_OK;
        fitting += !is_far_fetched;
        *order = is_far_fetched ? *order : r;
    }
    if (fitting == 1)
        return RT_OK;
    *order = RT_AS_WRITTEN;
    if (!fitting)
        return rt_object(c, RT_REFUSE, RT_NOT_DMY,
                         "has its day and month in another order than other dates in its column; "
                         "write them alike%s",
                         or_categories(c).text);
    if (!(c->traits & RT_ORDER_MATTERS))
        return RT_OK;
    return rt_object(c, RT_REFUSE, RT_ORDER_MATTERS,
                     "may have its %s first, and no cell of its column settles that; give "
                     "{date_order=%s} or {date_order=%s}%s",
                     c->traits & RT_NOT_DMY   ? "month or its year"
                     : c->traits & RT_NOT_MDY ? "day or its year"
                                              : "day or its month",
                     c->traits & RT_NOT_DMY ? "mdy" : "dmy",
                     c->traits & (RT_NOT_DMY | RT_NOT_MDY) ? "ymd" : "mdy", or_categories(c).text);
}

/* Years of two digits on both sides of 50 are most likely of one century. */
static rt_status check_century(rt_census *c, rt_reading order)
{
    const double year_1960 = -315619200, year_2040 = 2208988800;
    bool has_fifties = false;
    for (size_t level = 0; level < c->column->level_count; level++) {
        const double value =
            c->of_level[level] & RT_HAS_SHORT_YEAR ? rt_cell_of_level(c, level, order).value : 0;
        rt_set_suspect(c, level, value >= year_2040);
        has_fifties |= value < year_1960;
    }
    RT_TRY(rt_any(c->binding->context, &has_fifties));
    return has_fifties ? rt_object(c, RT_REFUSE_OR_WARN, RT_IS_SUSPECT,
                                   "is read as in the 2040s, though others are in the 1950s; write "
                                   "years with four digits")
                       : RT_OK;
}

/* Jan-05 is a month of 2005, unless such years run from the first days of a month to its last. */
static rt_status check_months(rt_census *c)
{
    enum { EARLY = 1, LATE = 2, NO_DAY = 4 };
    uint64_t seen = 0;
    for (size_t level = 0; level < c->column->level_count; level++) {
        rt_text rest = rt_trim(rt_text_of(c->column->levels[level]));
        size_t day = 0;
        const bool may_be_day = rt_take_letters(&rest).length && rt_take_prefix(&rest, "-") &&
                                rt_parse_index(&day, rest) && day >= 1 && day <= 31;
        if (c->of_level[level] & RT_IS_DATE)
            seen |= !may_be_day ? NO_DAY : day <= 3 ? EARLY : day >= 28 ? LATE : 0;
    }
    RT_TRY(rt_all_or(c->binding->context, &seen, 1));
    return seen == (EARLY | LATE)
               ? rt_object(c, RT_REFUSE_OR_WARN, RT_IS_DATE,
                           "is read as a month and a year, but the years of its column look like "
                           "days; write years with four digits")
               : RT_OK;
}

static rt_status choose_time_reading(rt_reading *order, rt_census *c)
{
    if (c->traits & RT_IS_ODD_DATE)
        return rt_object(c, RT_REFUSE, RT_IS_ODD_DATE,
                         "looks like a date, but names a month or a time zone that is not known; "
                         "write it as in 2024-01-31 18:40 +01:00%s",
                         or_categories(c).text);
    if (c->traits & RT_MAY_BE_MINUTES && c->traits & RT_HAS_SECONDS)
        RT_TRY(rt_object(c, RT_REFUSE_OR_WARN, RT_MAY_BE_MINUTES,
                         "is read as hours and minutes, but may be minutes and seconds; write all "
                         "three in every cell"));
    const rt_reading asked = rt_reading_named(c->binding->options.date_order);
    if (c->traits & (RT_NOT_DMY | RT_NOT_MDY | RT_ORDER_MATTERS | RT_HAS_SHORT_YEAR))
        *order = asked ? asked : known_notation(c->binding, c->column_id).reading;
    if (c->traits & (RT_NOT_DMY | RT_NOT_MDY | RT_ORDER_MATTERS))
        RT_TRY(choose_order(order, c));
    if (!(c->traits & RT_HAS_SHORT_YEAR))
        return RT_OK;
    RT_TRY(check_months(c));
    return check_century(c, *order);
}

/* ---- From levels to values ---- */

typedef struct conversion {
    const rt_census *census;
    rt_reading reading;
    double *values, *remainders;
} conversion;

static void convert_block(void *conversion_, rt_range block, size_t thread)
{
    (void)thread;
    const conversion *job = conversion_;
    for (size_t level = block.first; level < block.first + block.count; level++) {
        const rt_cell cell = rt_cell_of_level(job->census, level, job->reading);
        job->values[level] = cell.value;
        job->remainders[level] = cell.remainder;
    }
}

rt_status rt_convert_levels(rt_census *c, rt_reading reading)
{
    rt_binding *binding = c->binding;
    rt_column *column = c->column;
    const size_t rows = binding->table->rows;
    conversion job = {c, reading, RT_NEW(c->arena, double, column->level_count),
                      RT_NEW(c->arena, double, column->level_count)};
    const bool is_exact = c->traits & RT_IS_LONG && rt_wants_exact_integers(binding, c->column_id);
    double *remainders = is_exact ? RT_NEW(&binding->cells, double, rows) : NULL;
    RT_TRY(rt_arena_status(c->arena));
    RT_TRY(rt_arena_status(&binding->cells));
    rt_parallel_for_blocks(binding->context, column->level_count, 256, convert_block, &job);
    bool is_rounded = false;
    for (size_t row = 0; remainders && row < rows; row++) {
        const double code = rt_cell_at(column, row);
        remainders[row] = isnan(code) ? 0 : job.remainders[(size_t)code];
        is_rounded |= remainders[row] != 0;
    }
    RT_TRY(rt_recode(c, job.values));
    RT_TRY(rt_any(binding->context, &is_rounded));
    column->remainders = is_rounded ? remainders : NULL;
    column->levels = NULL;
    column->level_count = 0;
    return RT_OK;
}

static rt_status read_values(rt_census *c, rt_texts units)
{
    rt_notation *notation = &c->binding->notations[c->column_id];
    rt_reading reading = RT_AS_WRITTEN;
    const bool are_times = c->traits & (DATES | RT_IS_CLOCK);
    if (units.count)
        RT_TRY(check_units(c, units));
    RT_TRY(are_times ? choose_time_reading(&reading, c) : choose_mark(&reading, c));
    const bool is_plain = reading != RT_COMMA && !(c->traits & RT_COMMAS) &&
                          !(c->traits & RT_IS_DISPLAYED && c->traits & RT_POINTS);
    notation->reading = are_times || !is_plain ? reading : RT_AS_WRITTEN;
    notation->unit = units.count ? rt_arena_string(&c->binding->table->arena, units.at[0]) : NULL;
    c->column->holds = are_times                                  ? RT_TIME
                       : c->traits & RT_IS_BOOLEAN                ? RT_BOOLEAN
                       : (c->traits & RT_FILLED) == RT_IS_INTEGER ? RT_INTEGER
                                                                  : RT_NUMBER;
    RT_TRY(rt_arena_status(&c->binding->table->arena));
    return rt_convert_levels(c, reading);
}

/* ---- Values or categories ---- */

/* The kinds of value that most cells are. */
static rt_traits choose_kinds(const rt_census *c, rt_texts units)
{
    if (c->are_booleans)
        return RT_IS_BOOLEAN | RT_NUMERALS;
    rt_traits most = are_quantities(c, units) ? RT_IS_QUANTITY : RT_FIGURES;
    if (rt_role_of_column(c->binding->table, c->column_id) > RT_LABEL || c->binding->options.terms)
        return most;
    most = rt_rows_with(c, DATES) > rt_rows_with(c, most) ? DATES : most;
    return rt_rows_with(c, RT_IS_CLOCK) > rt_rows_with(c, most) ? RT_IS_CLOCK : most;
}

/* Under 5% of the cells that are not missing. */
static bool are_rare(const rt_census *c, rt_traits kinds)
{
    return 20 * rt_rows_with(c, kinds) < rt_rows_with(c, RT_FILLED);
}

/* Ages with some `unknown` have few texts and many values. Codes such as 3101298 and `PC 17599`
 * have many texts, and categories such as 0, 1, 2 and `3+` have few values. */
static rt_status judge_strays(const rt_census *c, rt_traits kinds)
{
    enum { MOST_TEXTS = 5, VALUES_FOR_A_TEXT = 5 };
    const rt_traits strays = RT_FILLED & ~kinds;
    const char *noun = kinds & (DATES | RT_IS_CLOCK) ? "time" : "number";
    if (need_of_values(c) || are_rare(c, strays)) {
        const bool may_lack_header = c->binding->format == RT_DELIMITED &&
                                     !c->binding->files->names.count &&
                                     rt_rows_with(c, strays) == 1;
        return rt_object(
            c, RT_REFUSE, strays,
            "is not a %s, %s; correct the cell or remove its %s, or list it in {missing}%s%s", noun,
            need_of_values(c) ? need_of_values(c) : "unlike nearly all of its column",
            c->binding->format == RT_MEMORY ? "row" : "line", or_categories(c).text,
            may_lack_header ? rt_phrase_of(". If it is in a header, give {header=yes}").text : "");
    }
    if (are_rare(c, kinds))
        return 20 * rt_rows_with(c, RT_HAS_UNIT) <= 19 * rt_rows_with(c, RT_FILLED)
                   ? RT_OK
                   : rt_object(
                         c, RT_WARN, RT_HAS_UNIT,
                         "looks like a number with a unit, but the column is read as categories; "
                         "give all one unit, after a space, or confirm with {categorical}");
    rt_texts texts, values;
    RT_TRY(rt_levels_with(&texts, c, strays, MOST_TEXTS));
    RT_TRY(rt_levels_with(&values, c, kinds, MOST_TEXTS * VALUES_FOR_A_TEXT));
    const bool are_stand_ins =
        texts.count <= MOST_TEXTS && values.count >= VALUES_FOR_A_TEXT * texts.count;
    return rt_object(
        c, are_stand_ins ? RT_REFUSE_OR_WARN : RT_WARN, strays,
        "is not a %s, which makes its column categories, though %zu of its %zu cells are %ss; "
        "correct it or list it in {missing}, or confirm with {categorical}",
        noun, rt_rows_with(c, kinds), rt_rows_with(c, RT_FILLED), noun);
}

/* Plain numbers that were typed as text are codes, unless they look like measurements. */
static rt_status judge_typed_numerals(rt_census *c)
{
    enum { MANY_FRACTIONS = 5 };
    RT_TRY(rt_keep_twins_apart(c));
    for (size_t level = 0; level < c->column->level_count; level++) {
        const double value = rt_cell_of_level(c, level, RT_AS_WRITTEN).value;
        rt_set_suspect(c, level, value != floor(value));
    }
    rt_texts fractions;
    RT_TRY(rt_levels_with(&fractions, c, RT_IS_SUSPECT, MANY_FRACTIONS));
    const bool are_many = fractions.count >= MANY_FRACTIONS;
    if (c->column->verbatim || (!are_many && c->column == &c->binding->table->label))
        return RT_OK;
    return rt_object(
        c, are_many ? RT_REFUSE_OR_WARN : RT_WARN, RT_NUMERALS,
        "is text that spells a number, like all of its column, which is read as categories; "
        "convert it to numbers, or confirm with {categorical}");
}

rt_status rt_bind_values(rt_census *c)
{
    const bool is_typed = c->column->holds == RT_TEXT && !need_of_values(c);
    if (is_typed && c->binding->options.text_is_categories)
        return RT_OK;
    if (is_typed && c->traits && rt_are_all(c, RT_NUMERALS) &&
        !(c->traits & (RT_BLANKS | RT_IS_PADDED | RT_COMMAS)))
        return judge_typed_numerals(c);
    rt_texts units = {0};
    if (c->traits & RT_HAS_UNIT && !are_rare(c, RT_IS_DISPLAYED | RT_IS_QUANTITY | RT_NUMERALS))
        RT_TRY(find_units(&units, c));
    const rt_traits kinds = choose_kinds(c, units);
    return rt_are_all(c, kinds) ? read_values(c, units) : judge_strays(c, kinds);
}
