/* Adding a staged batch up at the owners of its segments. A batch that is mostly empty on every
 * rank goes as a *parcel* for each owner: a bit for each of that owner's cells, and then the cells
 * that are not empty. */
#include "hist/gradients/pair_rule.h"
#include "hist/histograms/kernels.h"
#include "hist/histograms/staging.h"
#include "runtime/collective/collective.h"

static size_t flag_words(size_t cells)
{
    return 2 * rt_ceil_div(cells, 128); /* so that the cells after them are aligned */
}

/* Returns its bytes. `own` are the owner's cells in each histogram, and the flags start as 0. */
static size_t write_parcel(uint64_t *flags, const rt_histograms *h, size_t histograms, rt_range own)
{
    rt_pair *next = (rt_pair *)(flags + flag_words(histograms * own.count));
    for (size_t t = 0, bit = 0; t < histograms; t++) {
        const rt_pair *cells = h->staging.host + t * h->matrix->cuts->cells + own.first;
        for (size_t i = 0; i < own.count; i++, bit++) {
            if (!rt_pair_is_empty(cells[i])) {
                flags[bit / 64] |= UINT64_C(1) << bit % 64;
                *next++ = cells[i];
            }
        }
    }
    return (size_t)((char *)next - (char *)flags);
}

static void add_parcel(rt_histograms *h, size_t histograms, const uint64_t *flags)
{
    const rt_range own = h->own_cells;
    const size_t words = flag_words(histograms * own.count);
    const rt_pair *next = (const rt_pair *)(flags + words);
    for (size_t w = 0; w < words; w++) {
        for (uint64_t bits = flags[w]; bits; bits &= bits - 1) {
            const size_t bit = 64 * w + (size_t)__builtin_ctzll(bits);
            rt_pair *cell = h->staging.host + bit / own.count * h->matrix->cuts->cells + own.first +
                            bit % own.count;
            *cell = rt_pair_add(h->sums, *cell, *next++);
        }
    }
}

/* A rank's own cells stay where they are. */
static rt_status send_parcels(rt_histograms *h, size_t histograms, size_t filled)
{
    const size_t ranks = rt_ranks(h->context), self = rt_rank(h->context);
    RT_SCOPED rt_arena scratch = {0};
    size_t *sent = RT_NEW(&scratch, size_t, ranks), *received = RT_NEW(&scratch, size_t, ranks);
    const size_t words = flag_words(histograms * h->matrix->cuts->cells) + 2 * ranks + 2 * filled;
    uint64_t *out = RT_NEW(&scratch, uint64_t, words), *in = NULL;
    RT_TRY(rt_arena_status(&scratch));
    for (size_t r = 0, first = 0, used = 0; r < ranks; first += h->rank_cells[r++]) {
        if (r != self)
            sent[r] = write_parcel(out + used, h, histograms, (rt_range){first, h->rank_cells[r]});
        used += sent[r] / sizeof *out;
    }
    RT_TRY(rt_exchange((void **)&in, received, &scratch, h->context, out, sent));
    for (size_t r = 0; r < ranks; in += received[r++] / sizeof *in)
        if (r != self)
            add_parcel(h, histograms, in);
    return RT_OK;
}

rt_status rt_add_at_owners(rt_histograms *h, size_t histograms)
{
    const size_t cells = histograms * h->matrix->cuts->cells;
    size_t filled = 0;
    for (size_t i = 0; i < cells; i++)
        filled += !rt_pair_is_empty(h->staging.host[i]);
    RT_TRY(rt_all_reduce_size(h->context, &filled, RT_MAX_INT64));
    if (2 * filled < cells)
        return send_parcels(h, histograms, filled);
    for (size_t r = 0; r < rt_ranks(h->context); r++)
        h->rank_values[r] = h->rank_cells[r] * rt_values_per_pair(h->sums);
    return rt_reduce_scatter(h->context, h->staging.host, histograms, h->rank_values,
                             rt_reduction_of(h->sums));
}
