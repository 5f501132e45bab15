/* The second pass: the levels of the columns of text.
 *
 * Each thread numbers the texts that it meets, and writes those numbers in the cells. Sorting all
 * threads' texts, with those of the other ranks, then gives the levels and each number its code. */
#include "table/read/delimited/delimited.h"

#include "runtime/parallel.h"
#include "runtime/texts.h"
#include "table/utf8.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct word {
    const char *text;
    uint32_t length, slot;
    uint64_t hash;
    double code; /* NaN for a missing value */
} word;

/* One thread's words of all columns, in a hash table that is at most half full. */
typedef struct lexicon {
    _Alignas(RT_CACHE_LINE) rt_arena arena;
    word *words;
    size_t count;
    size_t *buckets; /* 1 + an index into `words`, or 0 */
    size_t bucket_count;
    size_t *levels_in; /* for each slot */
    rt_slab texts;
} lexicon;

typedef struct job {
    const rt_reader *reader;
    const bool *is_text;
    lexicon *lexicons; /* one for each thread, and then one of the words of all ranks */
    size_t threads;
} job;

static size_t *bucket_of(const lexicon *l, uint64_t hash, size_t slot, rt_text text)
{
    for (size_t at = hash;; at++) {
        size_t *bucket = &l->buckets[at & (l->bucket_count - 1)];
        if (!*bucket)
            return bucket;
        const word *w = &l->words[*bucket - 1];
        if (w->hash == hash && w->slot == slot &&
            rt_text_equal((rt_text){w->text, w->length}, text))
            return bucket;
    }
}

static rt_status grow(lexicon *l, size_t slots)
{
    rt_arena_free(&l->arena, l->buckets);
    l->bucket_count = rt_max(2 * l->bucket_count, 64);
    l->buckets = RT_NEW(&l->arena, size_t, l->bucket_count);
    RT_TRY(RT_RESERVE(&l->arena, l->words, l->bucket_count / 2));
    RT_TRY(RT_RESERVE(&l->arena, l->levels_in, slots));
    RT_TRY(rt_arena_status(&l->arena));
    for (size_t i = 0; i < l->count; i++) {
        const word *w = &l->words[i];
        *bucket_of(l, w->hash, w->slot, (rt_text){w->text, w->length}) = i + 1;
    }
    return RT_OK;
}

/* Whether the ranks compare their texts, which a new model takes its levels from. */
static bool is_reviewed(const rt_reader *reader, size_t slot)
{
    return !reader->options.schema && !reader->options.terms &&
           rt_role_of_slot(reader->table, slot) != RT_GROUP;
}

/* Any other column may have any number. */
static rt_status check_level_count(const rt_reader *reader, size_t slot, size_t levels)
{
    const rt_table *table = reader->table;
    if (levels <= RT_MAX_LEVELS || !is_reviewed(reader, slot) || slot < table->feature_count)
        return RT_OK;
    return RT_FAIL(RT_ERROR_DATA, "%s: %s has more than %d different texts; check {label}",
                   rt_name_table(table).text, rt_name_column(table, rt_slot(table, slot)).text,
                   RT_MAX_LEVELS);
}

/* A model that was given typed columns may have a level such as NA. */
static bool is_level_of_model(const rt_reader *reader, const word *w)
{
    const rt_schema *schema = reader->options.schema;
    const rt_role role = rt_role_of_slot(reader->table, w->slot);
    if (!reader->levels_may_look_missing || !w->length || role > RT_LABEL)
        return false;
    const rt_field *field = role == RT_LABEL ? &schema->label : &schema->features[w->slot];
    return !isnan(rt_levels_code(field->levels, w->text));
}

static rt_status add_word(lexicon *l, const rt_reader *reader, word w, size_t row)
{
    const rt_text text = {w.text, w.length};
    w.text = rt_slab_copy(&l->texts, &l->arena, text);
    RT_TRY(rt_arena_status(&l->arena));
    if (rt_read_cell(&w.code, rt_missing_in(reader, w.slot), text) != RT_FORM_MISSING ||
        is_level_of_model(reader, &w)) {
        const rt_table *table = reader->table;
        if (rt_utf8_prefix(text.at, text.length) < text.length)
            return RT_FAIL(RT_ERROR_DATA, "%s: %s " RT_NOT_UTF8,
                           rt_name_cell(table, rt_slot(table, w.slot), row).text,
                           rt_quote_text(text).text);
        RT_TRY(check_level_count(reader, w.slot, ++l->levels_in[w.slot]));
        w.code = 0;
    }
    l->words[l->count++] = w;
    return RT_OK;
}

static rt_status number_row(void *job_, const rt_row *row, size_t thread)
{
    const job *j = job_;
    const rt_table *table = j->reader->table;
    lexicon *l = &j->lexicons[thread];
    RT_TRY(rt_arena_status(&l->arena));
    for (size_t position = 0; position < row->file->columns; position++) {
        const size_t slot = row->file->slots[position];
        if (slot == RT_NO_SLOT || !j->is_text[slot])
            continue;
        if (2 * l->count == l->bucket_count)
            RT_TRY(grow(l, rt_slot_count(table)));
        const rt_text text = row->cells[position];
        const uint64_t hash = XXH3_64bits_withSeed(text.at, text.length, slot);
        size_t *bucket = bucket_of(l, hash, slot, text);
        if (!*bucket) {
            const word w = {text.at, (uint32_t)text.length, (uint32_t)slot, .hash = hash};
            RT_TRY(add_word(l, j->reader, w, row->index));
            *bucket = l->count;
        }
        /* Exact: no machine holds 2^43 words, and there are at most 2^10 threads. */
        ((double *)rt_slot(table, slot)->cells)[row->index] =
            (double)((*bucket - 1) * j->threads + thread);
    }
    return RT_OK;
}

/* ---- Merging ---- */

static int by_slot_then_bytes(const void *a_, const void *b_)
{
    const word *a = *(word *const *)a_, *b = *(word *const *)b_;
    if (a->slot != b->slot)
        return a->slot < b->slot ? -1 : 1;
    return strcmp(a->text, b->text);
}

static rt_status assign_codes(const job *j, word **sorted, size_t count)
{
    rt_table *table = j->reader->table;
    const char **names = RT_NEW(&table->arena, const char *, count);
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += sorted[i]->length + 1;
    char *texts = RT_NEW(&table->arena, char, bytes);
    RT_TRY(rt_arena_status(&table->arena));
    for (size_t slot = 0, i = 0; slot < rt_slot_count(table); slot++) {
        if (!j->is_text[slot])
            continue;
        rt_column *column = rt_slot(table, slot);
        column->categorical = true;
        column->levels = names;
        for (; i < count && sorted[i]->slot == slot; i++) {
            if (i == 0 || by_slot_then_bytes(&sorted[i - 1], &sorted[i]) != 0) {
                names[column->level_count++] = memcpy(texts, sorted[i]->text, sorted[i]->length);
                texts += sorted[i]->length + 1;
            }
            sorted[i]->code = (double)(column->level_count - 1);
        }
        RT_TRY(check_level_count(j->reader, slot, column->level_count));
        names += column->level_count;
    }
    return RT_OK;
}

/* Gives `all` the words of every rank, in the slots that have few levels. So a warning about two of
 * them does not need both to be on one rank. */
static rt_status gather_words(lexicon *all, const job *j)
{
    const size_t slots = rt_slot_count(j->reader->table);
    rt_texts *texts = RT_NEW(&all->arena, rt_texts, slots);
    RT_TRY(rt_arena_status(&all->arena));
    for (const lexicon *l = j->lexicons; l < j->lexicons + j->threads; l++)
        for (size_t i = 0; i < l->count; i++)
            if (!isnan(l->words[i].code) && is_reviewed(j->reader, l->words[i].slot))
                RT_TRY(rt_texts_add(&texts[l->words[i].slot], &all->arena, l->words[i].text));
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (!j->is_text[slot] || !is_reviewed(j->reader, slot))
            continue;
        RT_TRY(rt_texts_unite(&texts[slot], &all->arena, j->reader->context, RT_MAX_LEVELS));
        RT_TRY(check_level_count(j->reader, slot, texts[slot].count));
        if (texts[slot].count > RT_MAX_LEVELS)
            continue;
        RT_TRY(RT_RESERVE(&all->arena, all->words, all->count + texts[slot].count));
        for (size_t i = 0; i < texts[slot].count; i++)
            all->words[all->count++] =
                (word){texts[slot].at[i], (uint32_t)strlen(texts[slot].at[i]), .slot = slot};
    }
    return RT_OK;
}

static rt_status merge_lexicons(const job *j)
{
    RT_SCOPED rt_arena scratch = {0};
    lexicon *gathered = &j->lexicons[j->threads];
    if (rt_ranks(j->reader->context) > 1)
        RT_TRY(gather_words(gathered, j));
    size_t count = 0;
    for (const lexicon *l = j->lexicons; l <= gathered; l++)
        count += l->count;
    word **sorted = RT_NEW(&scratch, word *, count);
    RT_TRY(rt_arena_status(&scratch));
    count = 0;
    for (const lexicon *l = j->lexicons; l <= gathered; l++)
        for (size_t i = 0; i < l->count; i++)
            if (!isnan(l->words[i].code))
                sorted[count++] = &l->words[i];
    qsort(sorted, count, sizeof(word *), by_slot_then_bytes);
    return assign_codes(j, sorted, count);
}

static void recode_column(void *job_, size_t slot, size_t thread)
{
    (void)thread;
    const job *j = job_;
    const rt_table *table = j->reader->table;
    double *cells = (double *)rt_slot(table, slot)->cells;
    for (size_t row = 0; j->is_text[slot] && row < table->rows; row++) {
        const size_t number = (size_t)cells[row];
        cells[row] = j->lexicons[number % j->threads].words[number / j->threads].code;
    }
}

static rt_status parse_levels(job *j, const rt_rows *rows)
{
    RT_TRY(rt_rows_visit(rows, number_row, j));
    RT_TRY(merge_lexicons(j));
    rt_parallel_for(j->reader->context, rt_slot_count(j->reader->table), recode_column, j);
    return RT_OK;
}

rt_status rt_parse_levels(const rt_rows *rows, const bool *is_text)
{
    rt_reader *reader = rows->reader;
    if (!memchr(is_text, true, rt_slot_count(reader->table)))
        return RT_OK;
    const size_t threads = rt_threads(reader->context);
    job j = {reader, is_text, RT_NEW(&reader->scratch, lexicon, threads + 1), threads};
    RT_TRY(rt_arena_status(&reader->scratch));
    const rt_status status = parse_levels(&j, rows);
    for (size_t thread = 0; thread <= threads; thread++)
        rt_arena_release(&j.lexicons[thread].arena);
    return status;
}
