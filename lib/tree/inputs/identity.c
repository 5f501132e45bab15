#include "tree/inputs/identity.h"

#include "hist/sorting/entries.h"
#include "runtime/collective/collective.h"
#include "runtime/threads/parallel.h"
#include "table/columns/groups.h"
#include "table/gpu/features.h"
#include "tree/data/row_exchange.h"

#include <math.h>

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "rows are hashed as little-endian bytes");

enum {
    RUN = 64,         /* values that are read at once, and the least rows in a block */
    COLUMN_CELLS = 8, /* in a block, on average, to pay for finding a sparse column's */
    ENTRY_BYTES = sizeof(uint32_t) + sizeof(double)
};

#define LABEL_TAG UINT32_C(0xFFFFFFFF)
#define WEIGHT_TAG UINT32_C(0xFFFFFFFE)
#define FIRST_OTHER_TAG UINT32_C(0xFFFFFFFD) /* of the later labels, and then the base margins */

/* A column of the records, which leave out its usual value. */
typedef struct field {
    const rt_column *column;
    uint32_t tag;
    double usual;
} field;

typedef struct hash_job {
    rt_identity *identities;
    size_t rows, block_rows;
    field *fields;
    size_t field_count;
    size_t *room_before; /* for each row and the end: the most entries that earlier rows make */
    size_t block_room;   /* the most that any block makes */
    char *records;       /* a block's worth for each thread */
    char **ends;         /* likewise */
} hash_job;

/* Whether only the entries of a field's column can be in a record. */
static bool is_sparse(const field *f)
{
    return f->column->sparse && f->usual == 0;
}

static void append(char **end, const field *f, double value)
{
    const uint64_t bits = isnan(value) ? RS_NAN_BITS : rs_bits_of(value);
    char *entry = *end;
    *end += value == f->usual ? 0 : ENTRY_BYTES;
    memcpy(entry, &f->tag, sizeof f->tag);
    memcpy(entry + sizeof f->tag, &bits, sizeof bits);
}

static void append_rows(char **ends, field f, rt_range block)
{
    for (size_t done = 0; done < block.count; done += RUN) {
        const size_t count = rt_min(RUN, block.count - done);
        double values[RUN];
        rt_column_read(values, f.column, block.first + done, count);
        for (size_t i = 0; i < count; i++)
            append(&ends[done + i], &f, values[i]);
    }
}

static void append_entries(char **ends, field f, rt_range block)
{
    const rt_range entries = rt_entries_in(f.column, block, 0);
    for (size_t done = 0; done < entries.count; done += RUN) {
        const rt_range run = {entries.first + done, rt_min(RUN, entries.count - done)};
        double values[RUN];
        rt_entries_read(values, f.column, run);
        for (size_t i = 0; i < run.count; i++)
            append(&ends[f.column->entry_rows[run.first + i] - block.first], &f, values[i]);
    }
}

static void hash_block(void *job_, size_t item, size_t thread)
{
    const hash_job *job = job_;
    const rt_range block = rt_block_of(job->rows, job->block_rows, item);
    const size_t *room_before = job->room_before + block.first;
    char *records = job->records + thread * job->block_room * ENTRY_BYTES;
    char **ends = job->ends + thread * job->block_rows;
    for (size_t i = 0; i < block.count; i++)
        ends[i] = records + (room_before[i] - room_before[0]) * ENTRY_BYTES;

    for (const field *f = job->fields; f < job->fields + job->field_count; f++)
        (is_sparse(f) ? append_entries : append_rows)(ends, *f, block);

    for (size_t i = 0; i < block.count; i++) {
        const char *record = records + (room_before[i] - room_before[0]) * ENTRY_BYTES;
        const XXH128_hash_t hash = XXH3_128bits(record, (size_t)(ends[i] - record));
        job->identities[block.first + i] = (rt_identity){hash.low64, hash.high64};
    }
}

static void list_fields(hash_job *job, const rt_model *model, const rt_table *table,
                        rt_feature_list used)
{
    for (const uint32_t *f = used.at; f < used.at + used.count; f++)
        job->fields[job->field_count++] =
            (field){&table->features[*f], rt_feature_rank(model, *f), 0};
    job->fields[job->field_count++] = (field){&table->label, LABEL_TAG, 0};
    if (rt_table_weight(table))
        job->fields[job->field_count++] = (field){&table->weight, WEIGHT_TAG, 1};
    for (uint32_t k = 0; RT_SINGLE_SIDES + k < rt_side_count(table); k++)
        job->fields[job->field_count++] =
            (field){rt_side(table, RT_SINGLE_SIDES + k), FIRST_OTHER_TAG - k, 0};
}

/* Finds each row's room, and takes more rows to a block the sparser the table is. */
static void plan_blocks(hash_job *job)
{
    size_t *room_before = job->room_before, dense_fields = 0;
    for (const field *f = job->fields; f < job->fields + job->field_count; f++) {
        dense_fields += !is_sparse(f);
        for (size_t e = 0; is_sparse(f) && e < f->column->entries; e++)
            room_before[f->column->entry_rows[e] + 1]++;
    }
    for (size_t row = 0; row < job->rows; row++)
        room_before[row + 1] += room_before[row] + dense_fields;

    const size_t row_room = rt_max(room_before[job->rows] / rt_max(job->rows, 1), 1);
    job->block_rows = rt_max(rt_min(COLUMN_CELLS * job->field_count / row_room, job->rows), RUN);
    for (size_t first = 0; first < job->rows; first += job->block_rows) {
        const size_t end = rt_min(first + job->block_rows, job->rows);
        job->block_room = rt_max(job->block_room, room_before[end] - room_before[first]);
    }
}

static rt_status hash_rows(rt_identity *hashes, const rt_context *context, const rt_model *model,
                           const rt_table *table, rt_feature_list used)
{
    RT_SCOPED rt_arena scratch = {0};
    RT_TRY(rt_fetch_features(&table, &scratch, context));
    hash_job job = {.identities = hashes,
                    .rows = table->rows,
                    .fields = RT_NEW(&scratch, field, used.count + rt_side_count(table)),
                    .room_before = RT_NEW(&scratch, size_t, table->rows + 1)};
    RT_TRY(rt_arena_status(&scratch));
    list_fields(&job, model, table, used);
    plan_blocks(&job);
    job.records = rt_arena_array(&scratch, rt_threads(context) * job.block_room, ENTRY_BYTES);
    job.ends = RT_NEW(&scratch, char *, rt_threads(context) * job.block_rows);
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(job.rows, job.block_rows), hash_block, &job);
    return RT_OK;
}

/* What arrived from one rank. */
typedef struct sender {
    uint64_t key; /* the sum of the hashes of all of that rank's rows */
    rt_range arrivals;
} sender;

static int by_key(const void *a_, const void *b_)
{
    const sender *a = a_, *b = b_;
    return a->key != b->key
               ? (a->key < b->key ? -1 : 1)
               : (a->arrivals.first > b->arrivals.first) - (a->arrivals.first < b->arrivals.first);
}

/* Which of two equal rows is drawn matters to a voting learner, if they are on different ranks. So
 * the ranks go in an order of their contents, and not of their numbers. */
static rt_status order_senders(sender *senders, const rt_row_exchange *plan,
                               const rt_identity *hashes)
{
    const size_t ranks = rt_ranks(plan->context);
    sender own = {0};
    for (size_t i = 0; i < plan->rows; i++)
        own.key += hashes[i].low;
    RT_TRY(rt_all_gather_equal(senders, plan->context, &own, sizeof own));
    for (size_t r = 0, first = 0; r < ranks; first += plan->received[r++])
        senders[r].arrivals = (rt_range){first, plan->received[r]};
    qsort(senders, ranks, sizeof *senders, by_key);
    return RT_OK;
}

/* Numbers equal hashes 0, 1, 2 and so on, with an open-addressed table of each one's latest row. */
static rt_status number_equals(uint64_t *numbers, const rt_identity *hashes,
                               const rt_row_exchange *plan, const sender *senders)
{
    size_t size = 2;
    while (size < 2 * plan->arrivals)
        size *= 2;
    RT_SCOPED rt_arena scratch = {0};
    size_t *after_latest = RT_NEW(&scratch, size_t, size);
    RT_TRY(rt_arena_status(&scratch));

    for (const sender *s = senders; s < senders + rt_ranks(plan->context); s++) {
        for (size_t i = s->arrivals.first; i < s->arrivals.first + s->arrivals.count; i++) {
            size_t place = hashes[i].low & (size - 1);
            while (after_latest[place] &&
                   memcmp(&hashes[after_latest[place] - 1], &hashes[i], sizeof *hashes) != 0)
                place = (place + 1) & (size - 1);
            numbers[i] = after_latest[place] ? numbers[after_latest[place] - 1] + 1 : 0;
            after_latest[place] = i + 1;
        }
    }
    return RT_OK;
}

/* Equal hashes meet on one rank, which numbers them and sends the numbers back. */
static rt_status add_numbers(rt_identity *hashes, size_t count, const rt_context *context)
{
    RT_SCOPED rt_arena scratch = {0};
    uint32_t *owners = RT_NEW(&scratch, uint32_t, count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < count; i++)
        owners[i] = (uint32_t)(hashes[i].high % rt_ranks(context));
    rt_row_exchange plan;
    void *arrived = NULL;
    RT_TRY(rt_row_exchange_plan(&plan, &scratch, context, owners, count));
    RT_TRY(rt_send_rows(&arrived, &scratch, &plan, hashes, sizeof *hashes));

    uint64_t *numbers = RT_NEW(&scratch, uint64_t, plan.arrivals),
             *own = RT_NEW(&scratch, uint64_t, count);
    sender *senders = RT_NEW(&scratch, sender, rt_ranks(context));
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(order_senders(senders, &plan, hashes));
    RT_TRY(number_equals(numbers, arrived, &plan, senders));
    rt_arena_free(&scratch, arrived);
    RT_TRY(rt_return_answers(own, &plan, numbers, sizeof *numbers));
    for (size_t i = 0; i < count; i++)
        hashes[i].low += own[i];
    return RT_OK;
}

static rt_status add_groups(rt_identity *hashes, const rt_table *table)
{
    RT_SCOPED rt_arena scratch = {0};
    uint64_t(*keys)[2] = rt_arena_array(&scratch, table->rows, sizeof *keys);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_group_keys(keys, table));
    for (size_t row = 0; row < table->rows; row++)
        hashes[row] =
            (rt_identity){hashes[row].low ^ keys[row][0], hashes[row].high ^ keys[row][1]};
    return RT_OK;
}

rt_status rt_identify_rows(rt_identity *identities, const rt_context *context,
                           const rt_model *model, const rt_table *table, rt_feature_list used)
{
    RT_TRY(hash_rows(identities, context, model, table, used));
    if (rt_objective_of(model)->ranks && rt_table_group(table))
        RT_TRY(add_groups(identities, table));
    return add_numbers(identities, table->rows, context);
}
