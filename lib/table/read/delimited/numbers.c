/* The first pass: every cell's value as a number, and the census of forms. */
#include "table/read/delimited/delimited.h"

#include "table/read/decimal.h"
#include "table/read/delimited/captions.h"

/* One thread's census of a column. RT_MAX_ROWS keeps both within 32 bits. */
typedef struct tally {
    uint32_t count[RT_FORM_COUNT];
    uint32_t first_row[RT_FORM_COUNT]; /* where the count is not 0 */
} tally;

/* Where a thread puts the cells at one position of a file. */
typedef struct destination {
    double *cells; /* NULL if they are not wanted */
    tally *tally;
    const rt_missing *missing;
    uint8_t *captions; /* of the rows, or NULL */
} destination;

typedef struct counter {
    _Alignas(RT_CACHE_LINE) rt_arena arena;
    tally *tallies; /* made when the thread first gets a row */
    const rt_file *file;
    destination *destinations; /* for each of that file's columns */
} counter;

typedef struct job {
    const rt_reader *reader;
    uint8_t *captions;
    counter *counters; /* one for each thread */
} job;

static rt_status turn_to_file(counter *mine, const job *j, const rt_file *file)
{
    const rt_reader *reader = j->reader;
    RT_TRY(RT_RESERVE(&mine->arena, mine->tallies, rt_slot_count(reader->table)));
    RT_TRY(RT_RESERVE(&mine->arena, mine->destinations, file->columns));
    for (size_t position = 0; position < file->columns; position++) {
        const size_t slot = file->slots[position];
        mine->destinations[position] =
            slot == RT_NO_SLOT
                ? (destination){0}
                : (destination){(double *)rt_slot(reader->table, slot)->cells, &mine->tallies[slot],
                                rt_missing_in(reader, slot), NULL};
        mine->destinations[position].captions = j->captions;
    }
    mine->file = file;
    return RT_OK;
}

RS_INLINE void count_cell(tally *t, rt_form form, size_t row)
{
    if (!t->count[form]++ || row < t->first_row[form])
        t->first_row[form] = (uint32_t)row;
}

static void parse_cell(const destination *to, size_t row, rt_text cell)
{
    if (to->cells)
        count_cell(to->tally, rt_read_cell(&to->cells[row], to->missing, cell), row);
    const rt_caption caption = to->captions ? rt_caption_of(cell) : RT_NO_CAPTION;
    if (caption)
        to->captions[row] |= caption;
}

static rt_status parse_row(void *job_, const rt_row *row, size_t thread)
{
    const job *j = job_;
    counter *mine = &j->counters[thread];
    if (mine->file != row->file)
        RT_TRY(turn_to_file(mine, j, row->file));
    for (size_t position = 0; position < row->file->columns; position++)
        parse_cell(&mine->destinations[position], row->index, row->cells[position]);
    return RT_OK;
}

/* Takes the cell at `begin`, and returns where it ends; NULL if it is too long. */
RS_INLINE const char *parse_first_cell(const destination *to, size_t row, const char *begin,
                                       const char *end, char delimiter)
{
    double value = 0;
    rt_form form = RT_FORM_MISSING;
    const char *last = rt_read_plain_decimal(&value, &form, begin, end);
    const bool is_plain = last && (last == end || *last == delimiter);
    if (is_plain && !to->cells)
        return last;
    if (is_plain && !rt_is_missing_value(to->missing, value)) {
        to->cells[row] = value;
        count_cell(to->tally, form, row);
        return last;
    }
    last = memchr(begin, delimiter, (size_t)(end - begin));
    const rt_text cell = rt_trim(rt_text_between(begin, last ? last : end));
    if (cell.length > RT_MAX_CELL_BYTES)
        return NULL;
    parse_cell(to, row, cell);
    return last ? last : end;
}

/* parse_row, with cells that are cut as they are read. It leaves to parse_row a thread's first row
 * of a file, unusual layouts, and faults, which end the reading. */
static bool parse_line(void *job_, const rt_line *line, size_t thread)
{
    const counter *mine = &((const job *)job_)->counters[thread];
    const size_t width = line->sheet->width, row = line->index;
    const char delimiter = line->sheet->delimiter;
    if (mine->file != line->sheet->file || width != mine->file->columns ||
        !(delimiter == ',' || delimiter == '\t' || delimiter == ';' || delimiter == '|'))
        return false;

    const char *begin = line->text.at, *end = rt_text_end(line->text);
    for (const destination *to = mine->destinations, *final = to + width - 1;; to++) {
        const char *last = parse_first_cell(to, row, begin, end, delimiter);
        if (!last || last == end || to == final)
            return last == end && to == final;
        begin = last + 1;
    }
}

static void add_tally(rt_census *census, const tally *t, size_t rank)
{
    for (rt_form form = 0; form < RT_FORM_COUNT; form++) {
        const int64_t first = (int64_t)rank << 32 | t->first_row[form];
        census->count[form] += t->count[form];
        if (t->count[form] && first < census->first[form])
            census->first[form] = first;
    }
}

/* Reduces one of the two arrays of every census. */
static rt_status reduce_ranks(rt_census *census, size_t member, const rt_context *context,
                              size_t slots, rt_reduction op)
{
    RT_SCOPED rt_arena scratch = {0};
    int64_t(*words)[RT_FORM_COUNT] = rt_arena_array(&scratch, slots, sizeof *words);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t slot = 0; slot < slots; slot++)
        memcpy(words[slot], (char *)&census[slot] + member, sizeof *words);
    RT_TRY(rt_all_reduce(context, words, slots * RT_FORM_COUNT, op));
    for (size_t slot = 0; slot < slots; slot++)
        memcpy((char *)&census[slot] + member, words[slot], sizeof *words);
    return RT_OK;
}

rt_status rt_parse_numbers(rt_census *census, uint8_t *captions, const rt_rows *rows)
{
    rt_reader *reader = rows->reader;
    const rt_context *context = reader->context;
    const size_t threads = rt_threads(context), slots = rt_slot_count(reader->table);
    counter *counters = RT_NEW(&reader->scratch, counter, threads);
    RT_TRY(rt_arena_status(&reader->scratch));
    const rt_status status =
        rt_rows_visit_lines(rows, parse_line, parse_row, &(job){reader, captions, counters});
    for (size_t slot = 0; slot < slots; slot++)
        for (rt_form form = 0; form < RT_FORM_COUNT; form++)
            census[slot].first[form] = INT64_MAX;
    for (counter *c = counters; c < counters + threads; c++) {
        for (size_t slot = 0; c->tallies && slot < slots; slot++)
            add_tally(&census[slot], &c->tallies[slot], rt_rank(context));
        rt_arena_release(&c->arena);
    }
    if (status != RT_OK || rt_ranks(context) == 1)
        return status;
    RT_TRY(reduce_ranks(census, offsetof(rt_census, count), context, slots, RT_SUM_INT64));
    return reduce_ranks(census, offsetof(rt_census, first), context, slots, RT_MIN_INT64);
}
