#include "tree/identity.h"

#include "hist/objects.h"
#include "runtime/collective.h"
#include "runtime/parallel.h"
#include "table/storage.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "rows are hashed as little-endian bytes");

enum { BLOCK_ROWS = 64, ENTRY_BYTES = sizeof(uint32_t) + sizeof(double) };

#define LABEL_TAG UINT32_C(0xFFFFFFFF)
#define WEIGHT_TAG UINT32_C(0xFFFFFFFE)

typedef struct hash_job {
    rt_identity *identities;
    const rt_table *table;
    const rt_cuts *cuts;
    size_t row_capacity; /* in bytes */
    char *records;       /* a block's worth for each thread */
} hash_job;

/* Appends a (tag, value) entry to each row whose value is not the usual one. */
static void append_column(char **ends, const rt_column *column, uint32_t tag, double usual,
                          rt_range block)
{
    double values[BLOCK_ROWS];
    rt_column_read(values, column, block.first, block.count);
    for (size_t i = 0; i < block.count; i++) {
        const uint64_t bits = isnan(values[i]) ? RS_NAN_BITS : rs_bits_of(values[i]);
        memcpy(ends[i], &tag, sizeof tag);
        memcpy(ends[i] + sizeof tag, &bits, sizeof bits);
        ends[i] += values[i] == usual ? 0 : ENTRY_BYTES;
    }
}

static void hash_block(void *job_, size_t item, size_t thread)
{
    const hash_job *job = job_;
    const rt_table *table = job->table;
    const rt_range block = rt_block_of(table->rows, BLOCK_ROWS, item);
    char *records = job->records + thread * BLOCK_ROWS * job->row_capacity, *ends[BLOCK_ROWS];
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        ends[i] = records + i * job->row_capacity;

    for (size_t s = 0; s < job->cuts->segment_count; s++) {
        const size_t feature = job->cuts->segments[s].feature;
        append_column(ends, &table->features[feature], (uint32_t)feature, 0, block);
    }
    append_column(ends, &table->label, LABEL_TAG, 0, block);
    if (rt_table_weight(table))
        append_column(ends, &table->weight, WEIGHT_TAG, 1, block);

    for (size_t i = 0; i < block.count; i++) {
        const char *record = records + i * job->row_capacity;
        const XXH128_hash_t hash = XXH3_128bits(record, (size_t)(ends[i] - record));
        job->identities[block.first + i] = (rt_identity){hash.low64, hash.high64};
    }
}

static rt_status hash_rows(rt_identity *hashes, const rt_context *context, const rt_table *table,
                           const rt_cuts *cuts)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t capacity = (cuts->segment_count + 2) * ENTRY_BYTES;
    hash_job job = {hashes, table, cuts, capacity,
                    rt_arena_array(&scratch, rt_threads(context) * BLOCK_ROWS, capacity)};
    RT_TRY(rt_arena_status(&scratch));
    rt_parallel_for(context, rt_ceil_div(table->rows, BLOCK_ROWS), hash_block, &job);
    return RT_OK;
}

/* Numbers equal hashes 0, 1, 2 and so on, with an open-addressed table of each one's latest row. */
static rt_status number_equals(uint64_t *numbers, const rt_identity *hashes, size_t count)
{
    size_t size = 2;
    while (size < 2 * count)
        size *= 2;
    RT_SCOPED rt_arena scratch = {0};
    size_t *after_latest = RT_NEW(&scratch, size_t, size);
    RT_TRY(rt_arena_status(&scratch));

    for (size_t i = 0; i < count; i++) {
        size_t place = hashes[i].low & (size - 1);
        while (after_latest[place] &&
               memcmp(&hashes[after_latest[place] - 1], &hashes[i], sizeof *hashes) != 0)
            place = (place + 1) & (size - 1);
        numbers[i] = after_latest[place] ? numbers[after_latest[place] - 1] + 1 : 0;
        after_latest[place] = i + 1;
    }
    return RT_OK;
}

/* Turns the lengths of parts of hashes into the index at which each part starts. */
static void find_starts(size_t *starts, const size_t *bytes, size_t ranks)
{
    for (size_t r = 0, start = 0; r < ranks; start += bytes[r++] / sizeof(rt_identity))
        starts[r] = start;
}

/* Equal hashes meet on one rank, which numbers them and sends the numbers back. */
static rt_status add_numbers(rt_identity *hashes, size_t count, const rt_context *context)
{
    const size_t ranks = rt_ranks(context);
    RT_SCOPED rt_arena scratch = {0};
    size_t *sent = RT_NEW(&scratch, size_t, ranks), *received = RT_NEW(&scratch, size_t, ranks);
    size_t *next = RT_NEW(&scratch, size_t, ranks);
    rt_identity *out = RT_NEW(&scratch, rt_identity, count);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t i = 0; i < count; i++)
        sent[hashes[i].high % ranks] += sizeof *hashes;
    find_starts(next, sent, ranks);
    for (size_t i = 0; i < count; i++)
        out[next[hashes[i].high % ranks]++] = hashes[i];
    void *arrived = NULL, *returned = NULL;
    RT_TRY(rt_exchange(&arrived, received, &scratch, context, out, sent));
    rt_arena_free(&scratch, out);

    size_t arrivals = 0;
    for (size_t r = 0; r < ranks; r++) {
        arrivals += received[r] / sizeof *hashes;
        received[r] = received[r] / sizeof *hashes * sizeof(uint64_t);
    }
    uint64_t *numbers = RT_NEW(&scratch, uint64_t, arrivals);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(number_equals(numbers, arrived, arrivals));
    find_starts(next, sent, ranks);
    RT_TRY(rt_exchange(&returned, sent, &scratch, context, numbers, received));
    for (size_t i = 0; i < count; i++)
        hashes[i].low += ((const uint64_t *)returned)[next[hashes[i].high % ranks]++];
    return RT_OK;
}

rt_status rt_identify_rows(rt_identity *identities, const rt_context *context,
                           const rt_table *table, const rt_cuts *cuts)
{
    RT_TRY(hash_rows(identities, context, table, cuts));
    return add_numbers(identities, table->rows, context);
}
