/* Each rank counts its own rows in a hash table. Equal levels then meet on the rank that their hash
 * names, so a level that is too rare to keep is never sent to all. */
#include "table/columns/tally.h"

#include "runtime/collective/packet.h"
#include "runtime/loops.h"
#include "runtime/threads/parallel.h"
#include "table/text/number.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_ROWS = 1024, FIRST_BUCKETS = 64, LEAST_PART_ROWS = 1 << 15, FEW_LEVELS = 1 << 10 };

void rt_tally_release(rt_tally *tally)
{
    rt_arena_release(&tally->arena);
}

/* ---- The hash table ---- */

static uint64_t hash_of(const rt_tally *t, rt_tallied level)
{
    return t->kind == RT_NUMBERS ? XXH3_64bits(&level.value, sizeof level.value)
                                 : XXH3_64bits(level.name, strlen(level.name));
}

static size_t *bucket_of(const rt_tally *t, rt_tallied level)
{
    for (size_t at = hash_of(t, level);; at++) {
        size_t *bucket = &t->buckets[at & (t->bucket_count - 1)];
        if (!*bucket || (t->kind == RT_NUMBERS ? t->at[*bucket - 1].value == level.value
                                               : !strcmp(t->at[*bucket - 1].name, level.name)))
            return bucket;
    }
}

/* Keeps the buckets at most half full. */
static rt_status grow(rt_tally *t)
{
    rt_arena_free(&t->arena, t->buckets);
    t->bucket_count = rt_max(2 * t->bucket_count, FIRST_BUCKETS);
    t->buckets = RT_NEW(&t->arena, size_t, t->bucket_count);
    RT_TRY(rt_arena_status(&t->arena));
    RT_TRY(RT_RESERVE(&t->arena, t->at, t->bucket_count / 2));
    for (size_t i = 0; i < t->count; i++)
        *bucket_of(t, t->at[i]) = i + 1;
    return RT_OK;
}

static rt_status add(rt_tally *t, rt_tallied level)
{
    if (2 * t->count == t->bucket_count)
        RT_TRY(grow(t));
    size_t *bucket = bucket_of(t, level);
    if (*bucket) {
        t->at[*bucket - 1].rows += level.rows;
    } else {
        t->at[t->count++] = level;
        *bucket = t->count;
    }
    return RT_OK;
}

/* ---- One rank's rows ---- */

/* By the cells themselves, which are the levels or their indices. */
static rt_status count_cells(rt_tally *cells, const rt_column *column, rt_range rows, size_t limit)
{
    int64_t *of_index = RT_NEW(&cells->arena, int64_t, column->level_count);
    RT_TRY(rt_arena_status(&cells->arena));
    for (size_t first = 0; first < rows.count && cells->count <= limit; first += BLOCK_ROWS) {
        double block[BLOCK_ROWS];
        const size_t length = rt_min(BLOCK_ROWS, rows.count - first);
        rt_column_read(block, column, rows.first + first, length);
        for (size_t i = 0; i < length; i++) {
            if (!isnan(block[i]) && column->levels)
                of_index[(size_t)block[i]]++;
            else if (!isnan(block[i]))
                RT_TRY(add(cells, (rt_tallied){.value = block[i] + 0.0, .rows = 1}));
        }
    }
    RT_TRY(RT_RESERVE(&cells->arena, cells->at, column->level_count));
    for (size_t i = 0; column->levels && i < column->level_count; i++)
        if (of_index[i])
            cells->at[cells->count++] = (rt_tallied){.value = (double)i, .rows = of_index[i]};
    return RT_OK;
}

typedef struct counting {
    rt_tally *parts;
    size_t part_count;
    const rt_column *column;
    size_t rows, limit;
} counting;

static void count_part(void *counting_, size_t part, size_t thread)
{
    (void)thread;
    const counting *c = counting_;
    const rt_status status =
        count_cells(&c->parts[part], c->column, rt_part_of(c->rows, c->part_count, part), c->limit);
    (void)status; /* which stays in the part's arena */
}

/* Threads divide a long column if it has few levels, so that merging their tallies costs little. */
static rt_status count_cells_in_parts(rt_tally *cells, const rt_context *context,
                                      const rt_column *column, size_t rows, size_t limit)
{
    const size_t part_count = rt_min(rt_threads(context), rows / LEAST_PART_ROWS);
    if (part_count < 2 || (column->levels ? column->level_count : limit) > FEW_LEVELS)
        return count_cells(cells, column, (rt_range){0, rows}, limit);
    rt_tally *parts = RT_NEW(&cells->arena, rt_tally, part_count);
    rt_status status = rt_arena_status(&cells->arena);
    RT_TRY(status);
    for (size_t p = 0; p < part_count; p++)
        parts[p].kind = cells->kind;
    rt_parallel_for(context, part_count, count_part,
                    &(counting){parts, part_count, column, rows, limit});
    for (rt_tally *part = parts; part < parts + part_count; rt_tally_release(part++)) {
        status = status == RT_OK ? rt_arena_status(&part->arena) : status;
        for (size_t i = 0; status == RT_OK && i < part->count; i++)
            status = add(cells, part->at[i]);
    }
    return status;
}

static rt_status find_kind(rt_tally *t, const rt_context *context, const rt_tally *cells,
                           const rt_column *column, const rt_levels *earlier)
{
    const bool settled = earlier && rt_had_levels(earlier);
    if (settled && earlier->kind != RT_WORDS) {
        t->kind = earlier->kind;
        return RT_OK;
    }
    rt_kind_census census = {.has_number = !column->levels && cells->count,
                             .has_text = settled || column->verbatim};
    for (size_t i = 0; column->levels && i < cells->count; i++)
        rt_count_kind(&census, column->levels[(size_t)cells->at[i].value]);
    RT_TRY(rt_all_add(context, &census, sizeof census));
    t->kind = rt_kind_of_levels(census);
    return RT_OK;
}

static rt_status count_levels(rt_tally *t, const rt_tally *cells, const rt_column *column)
{
    for (size_t i = 0; i < cells->count; i++) {
        rt_tallied level = cells->at[i];
        const char *name = column->levels ? column->levels[(size_t)level.value] : NULL;
        if (t->kind != RT_NUMBERS)
            level.name =
                name ? name : rt_arena_string(&t->arena, rt_spell_number(level.value).text);
        else if (name && !rt_level_value(&level.value, name))
            continue;
        RT_TRY(rt_arena_status(&t->arena));
        RT_TRY(add(t, level));
    }
    return RT_OK;
}

/* ---- All ranks ---- */

static void put_level(rt_packet *packet, const rt_tally *t, rt_tallied level)
{
    rt_packet_put(packet, &level.rows, sizeof level.rows);
    if (t->kind == RT_NUMBERS)
        rt_packet_put(packet, &level.value, sizeof level.value);
    else
        rt_packet_put_text(packet, level.name);
}

static rt_tallied take_level(rt_packet *packet, const rt_tally *t)
{
    rt_tallied level;
    rt_packet_take(&level.rows, packet, sizeof level.rows);
    if (t->kind == RT_NUMBERS)
        rt_packet_take(&level.value, packet, sizeof level.value);
    else
        level.name = rt_packet_take_text(packet);
    return level;
}

/* The buckets go by the low bits of a hash, so the owners go by the high ones. */
static rt_status send_to_owners(rt_tally *t, const rt_context *context)
{
    const size_t ranks = rt_ranks(context);
    RT_SCOPED rt_arena scratch = {0};
    size_t *sent = RT_NEW(&scratch, size_t, ranks), *received = RT_NEW(&scratch, size_t, ranks);
    size_t *first = RT_NEW(&scratch, size_t, ranks), *next = RT_NEW(&scratch, size_t, t->count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < t->count; i++) { /* a list for each owner, linked by 1 + an index */
        const size_t owner = (hash_of(t, t->at[i]) >> 32) % ranks;
        next[i] = first[owner];
        first[owner] = i + 1;
    }
    RT_SCOPED_PACKET out = {0};
    for (size_t owner = 0; owner < ranks; owner++) {
        const size_t before = out.length;
        for (size_t link = first[owner]; link; link = next[link - 1])
            put_level(&out, t, t->at[link - 1]);
        sent[owner] = out.length - before;
    }
    RT_TRY(rt_arena_status(&out.arena));
    void *arrived = NULL;
    RT_TRY(rt_exchange(&arrived, received, &t->arena, context, out.bytes, sent));

    t->count = t->bucket_count = 0;
    rt_packet in = {.bytes = arrived, .length = rt_total_of(received, ranks)};
    while (rt_packet_has_more(&in))
        RT_TRY(add(t, take_level(&in, t)));
    return RT_OK;
}

rt_status rt_tally_column(rt_tally *tally, const rt_context *context, const rt_column *column,
                          size_t rows, size_t limit, const rt_levels *earlier)
{
    RT_SCOPED_TALLY cells = {.kind = RT_NUMBERS};
    RT_TRY(count_cells_in_parts(&cells, context, column, rows, limit));
    RT_TRY(find_kind(tally, context, &cells, column, earlier));
    RT_TRY(count_levels(tally, &cells, column));
    return rt_ranks(context) > 1 ? send_to_owners(tally, context) : RT_OK;
}

rt_status rt_tally_total_from(rt_tally_total *total, const rt_tally *tally,
                              const rt_context *context, int64_t least_rows)
{
    *total = (rt_tally_total){0};
    for (size_t i = 0; i < tally->count; i++) {
        total->levels += tally->at[i].rows >= least_rows;
        total->rows += tally->at[i].rows >= least_rows ? tally->at[i].rows : 0;
    }
    return rt_all_add(context, total, sizeof *total);
}

rt_status rt_tally_levels(rt_levels **levels, rt_arena *arena, const rt_tally *tally,
                          const rt_context *context, int64_t least_rows)
{
    RT_SCOPED_PACKET packet = {0};
    for (size_t i = 0; i < tally->count; i++) {
        const rt_tallied level = tally->at[i];
        if (level.rows >= least_rows)
            rt_packet_put_text(&packet, tally->kind == RT_NUMBERS
                                            ? rt_spell_number(level.value).text
                                            : level.name);
    }
    RT_TRY(rt_packet_gather(&packet, context));
    const char **names = NULL;
    size_t count = 0;
    for (; rt_packet_has_more(&packet); count++) {
        RT_TRY(RT_RESERVE(&packet.arena, names, count + 1));
        names[count] = rt_packet_take_text(&packet);
    }
    return rt_levels_of_kind(levels, arena, tally->kind, names, count);
}
