/* The cells of delimited text, in one pass unless a column mixes numbers and words.
 *
 * A plain number is stored as its value. Any other cell is a word, which its thread numbers, and it
 * is stored as a NaN that holds that number. A column stays numbers if its words all mean a missing
 * cell. Otherwise its numbers are read again as words, and the threads' words become its levels. */
#include "table/read/delimited/rows.h"

#include "runtime/threads/parallel.h"
#include "table/columns/dictionary.h"
#include "table/text/captions.h"
#include "table/text/decimal.h"

#include <math.h>

/* Not RT_MISSING. The low 32 bits are for a word's number, and the next 17 for its thread's. */
#define WORD_NAN UINT64_C(0x7FFA000000000000)

enum { NO_NUMBERS = RT_FILLED & ~RT_FIGURES };

/* What one thread has met in a column. */
typedef struct pile {
    rt_traits of_numbers, of_words; /* the latter only until they show that it holds no numbers */
    rt_dictionary words;
} pile;

/* Where a thread puts the cells at one position of a file. */
typedef struct destination {
    double *cells; /* NULL if they are not wanted */
    pile *pile;    /* NULL in a second pass, if they have been read */
    bool as_words;
} destination;

typedef struct worker {
    _Alignas(RT_CACHE_LINE) rt_arena arena;
    size_t thread;
    /* For each column of the table, and then each position that fills none, since even those show
     * the files' decimal mark. They are made when the thread first gets a row. */
    pile *piles;
    const rt_file *file;
    destination *destinations; /* for each of that file's columns */
} worker;

typedef struct job {
    rt_binding *binding;
    worker *workers;
    size_t threads, columns, piles;
    bool *is_text;         /* of each column of the table */
    rt_dictionary *levels; /* likewise */
    bool is_second_pass;
} job;

/* ---- A pass ---- */

static rt_status turn_to_file(worker *mine, const job *j, const rt_file *file)
{
    RT_TRY(RT_RESERVE(&mine->arena, mine->piles, j->piles));
    RT_TRY(RT_RESERVE(&mine->arena, mine->destinations, file->columns));
    for (size_t position = 0; position < file->columns; position++) {
        const size_t column_id = file->column_ids[position];
        const rt_column *column =
            column_id == RT_NO_COLUMN ? NULL : rt_column_by_id(j->binding->table, column_id);
        destination to = {column ? (double *)column->cells : NULL,
                          &mine->piles[column ? column_id : j->columns + position],
                          column && j->is_text[column_id]};
        mine->destinations[position] = j->is_second_pass && !to.as_words ? (destination){0} : to;
    }
    mine->file = file;
    return RT_OK;
}

static void take_cell(const job *j, const worker *mine, const destination *to, size_t row,
                      rt_text text)
{
    pile *p = to->pile;
    if (!p)
        return;
    const bool may_be_number = !to->as_words && !(p->of_words & NO_NUMBERS);
    const bool is_first_word = /* among numbers, it is mostly the only one */
        may_be_number && p->words.count && rt_text_equal(rt_dictionary_text(&p->words, 0), text);
    rt_cell cell = may_be_number && text.length && !is_first_word ? rt_read_numeral(text)
                                                                  : (rt_cell){.value = RT_MISSING};
    p->of_numbers |= cell.traits;
    if (!cell.traits && text.length) {
        const size_t before = p->words.count, word = is_first_word ? 0
                                                     : to->cells
                                                         ? rt_dictionary_add(&p->words, text)
                                                         : before;
        cell.value = rs_from_bits(WORD_NAN | mine->thread << 32 | word);
        if (word == before && !(p->of_words & NO_NUMBERS))
            p->of_words |= rt_bind_cell(j->binding, RT_NO_COLUMN, text, RT_AS_WRITTEN).traits;
        const rt_caption caption = j->binding->captions ? rt_caption_of(text) : RT_NO_CAPTION;
        if (caption)
            j->binding->captions[row] |= caption;
    }
    if (to->cells)
        to->cells[row] = cell.value;
}

static rt_status take_row(void *job_, const rt_row *row, size_t thread)
{
    const job *j = job_;
    worker *mine = &j->workers[thread];
    if (mine->file != row->file)
        RT_TRY(turn_to_file(mine, j, row->file));
    for (size_t position = 0; position < row->file->columns; position++)
        take_cell(j, mine, &mine->destinations[position], row->index, row->cells[position]);
    return RT_OK;
}

/* take_row, with cells that are cut as they are read. It leaves to take_row a thread's first row of
 * a file, unusual layouts, and faults, which end the reading. */
static bool take_line(void *job_, const rt_line *line, size_t thread)
{
    const job *j = job_;
    const worker *mine = &j->workers[thread];
    const char delimiter = line->sheet->delimiter, mark = delimiter == ',' ? '.' : ',';
    if (mine->file != line->sheet->file || line->sheet->width != mine->file->columns ||
        !(delimiter == ',' || delimiter == '\t' || delimiter == ';' || delimiter == '|'))
        return false;

    const char *begin = line->text.at, *end = rt_text_end(line->text);
    for (const destination *to = mine->destinations, *final = to + line->sheet->width - 1;; to++) {
        double value = 0;
        rt_traits traits = 0;
        const char *last =
            to->as_words ? NULL : rt_read_plain_decimal(&value, &traits, begin, end, mark);
        if (last && (last == end || *last == delimiter) && to->pile) {
            to->pile->of_numbers |= traits;
            if (to->cells)
                to->cells[line->index] = value;
        } else {
            last = memchr(begin, delimiter, (size_t)(end - begin));
            last = last ? last : end;
            if (last - begin > RT_MAX_CELL_BYTES)
                return false;
            take_cell(j, mine, to, line->index, rt_trim(rt_text_between(begin, last)));
        }
        if (last == end || to == final)
            return last == end && to == final;
        begin = last + 1;
    }
}

/* ---- Numbers or text ---- */

/* Sets `mixed` if some column of text has numbers here, whose spellings are lost. */
static rt_status choose_text(bool *mixed, const job *j)
{
    rt_binding *binding = j->binding;
    uint64_t *found = RT_NEW(&binding->scratch, uint64_t, j->piles); /* words above numbers */
    RT_TRY(rt_arena_status(&binding->scratch));
    for (const worker *w = j->workers; w < j->workers + j->threads; w++)
        for (size_t i = 0; w->piles && i < j->piles; i++)
            found[i] |= (uint64_t)w->piles[i].of_words << 32 | w->piles[i].of_numbers;
    RT_TRY(rt_all_or(binding->context, found, j->piles));

    for (size_t i = 0; i < (binding->options.text_is_categories ? j->columns : j->piles); i++) {
        const rt_traits traits = (rt_traits)(found[i] | found[i] >> 32);
        if (!(traits & NO_NUMBERS) && (i >= j->columns || !j->is_text[i]))
            binding->marks |= traits & (RT_HAS_POINT | RT_HAS_COMMA);
    }
    bool has_commas = false;
    for (size_t column_id = 0; column_id < j->columns; column_id++) {
        const rt_traits numbers = (rt_traits)found[column_id];
        j->is_text[column_id] |=
            found[column_id] >> 32 & RT_FILLED || !rt_stand_as_written(binding, column_id, numbers);
        *mixed |= j->is_text[column_id] && numbers;
        rt_column_by_id(binding->table, column_id)->holds =
            (numbers & RT_FILLED) == RT_IS_INTEGER && !j->is_text[column_id] ? RT_INTEGER
                                                                             : RT_NUMBER;
        has_commas |= !j->is_text[column_id] && numbers & RT_COMMAS;
    }
    if (has_commas && !binding->options.schema)
        rt_say(binding->context, RT_NOTE, "numbers have decimal commas");
    return RT_OK;
}

/* Gives the words of all threads their codes in one dictionary. */
static void settle_words(const job *j, size_t column_id, rt_arena *scratch)
{
    rt_dictionary *all = &j->levels[column_id];
    double **codes = RT_NEW(scratch, double *, j->threads);
    for (size_t t = 0; codes && t < j->threads; t++) {
        rt_dictionary *own = j->workers[t].piles ? &j->workers[t].piles[column_id].words : NULL;
        if (!own || !own->count || !(codes[t] = RT_NEW(scratch, double, own->count)))
            continue;
        const bool is_first = !all->count;
        for (size_t word = 0; word < own->count; word++)
            codes[t][word] =
                (double)(is_first ? word : rt_dictionary_add(all, rt_text_of(own->texts[word])));
        if (is_first)
            *all = *own, *own = (rt_dictionary){0};
    }
    double *cells = (double *)rt_column_by_id(j->binding->table, column_id)->cells;
    for (size_t row = 0; !scratch->refused_bytes && row < j->binding->table->rows; row++) {
        const uint64_t word = rs_bits_of(cells[row]) ^ WORD_NAN;
        if (!(word >> 49))
            cells[row] = codes[word >> 32][(uint32_t)word];
    }
}

static void settle_column(void *job_, size_t column_id, size_t thread)
{
    const job *j = job_;
    RT_SCOPED rt_arena scratch = {0};
    if (j->is_text[column_id])
        settle_words(j, column_id, &scratch);
    j->workers[thread].arena.refused_bytes |= scratch.refused_bytes;

    bool has_blanks = false;
    for (const worker *w = j->workers; w < j->workers + j->threads; w++)
        has_blanks |= !j->is_text[column_id] && w->piles && w->piles[column_id].words.count;
    double *cells = (double *)rt_column_by_id(j->binding->table, column_id)->cells;
    const size_t rows = has_blanks ? j->binding->table->rows : 0;
    for (size_t row = 0; row < rows; row++)
        cells[row] = isnan(cells[row]) ? RT_MISSING : cells[row];
}

static rt_status read_cells(job *j, const rt_rows *rows)
{
    rt_binding *binding = j->binding;
    bool mixed = false;
    RT_TRY(rt_rows_visit(rows, take_line, take_row, j));
    RT_TRY(choose_text(&mixed, j));
    j->is_second_pass = true;
    for (size_t t = 0; t < j->threads; t++)
        j->workers[t].file = NULL;
    if (mixed)
        RT_TRY(rt_rows_visit(rows, take_line, take_row, j));
    for (const worker *w = j->workers; w < j->workers + j->threads; w++)
        for (size_t column_id = 0; w->piles && column_id < j->columns; column_id++)
            RT_TRY(rt_arena_status(&w->piles[column_id].words.arena));

    rt_parallel_for(binding->context, j->columns, settle_column, j);
    for (const worker *w = j->workers; w < j->workers + j->threads; w++)
        RT_TRY(rt_arena_status(&w->arena));
    for (size_t column_id = 0; column_id < j->columns; column_id++)
        if (j->is_text[column_id])
            RT_TRY(rt_dictionary_hand_over(rt_column_by_id(binding->table, column_id),
                                           &binding->table->arena, &j->levels[column_id]));
    return RT_OK;
}

rt_status rt_read_delimited(rt_binding *binding)
{
    rt_sheet *sheets;
    rt_rows rows;
    RT_TRY(rt_survey_sheets(&sheets, binding));
    RT_TRY(rt_plan(binding));
    RT_TRY(rt_rows_index(&rows, binding, sheets));
    RT_TRY(rt_create_dense_cells(binding, RT_FLOAT64));

    rt_arena *scratch = &binding->scratch;
    const size_t threads = rt_threads(binding->context), columns = rt_column_count(binding->table);
    job j = {binding,
             RT_NEW(scratch, worker, threads),
             threads,
             columns,
             columns,
             RT_NEW(scratch, bool, columns),
             .levels = RT_NEW(scratch, rt_dictionary, columns)};
    if (!binding->options.features_only) /* a prediction for a row of totals spoils no other */
        binding->captions = RT_NEW(scratch, uint8_t, binding->table->rows);
    RT_TRY(rt_arena_status(scratch));
    for (size_t i = 0; i < binding->file_count; i++)
        j.piles = rt_max(j.piles, columns + binding->files[i].columns);
    for (size_t column_id = 0; column_id < columns; column_id++)
        j.is_text[column_id] = rt_column_by_id(binding->table, column_id)->categorical;
    for (size_t t = 0; t < threads; t++)
        j.workers[t].thread = t;

    const rt_status status = read_cells(&j, &rows);
    for (worker *w = j.workers; w < j.workers + threads; rt_arena_release(&w++->arena))
        for (size_t column_id = 0; w->piles && column_id < columns; column_id++)
            rt_arena_release(&w->piles[column_id].words.arena);
    for (size_t column_id = 0; column_id < columns; column_id++)
        rt_arena_release(&j.levels[column_id].arena);
    return status;
}
