/* One thread's part of a batch: some of one node's rows, in some bundles or in one panel.
 *
 * It adds them up in cells of the thread's own, which are all 0 between items. Then it *delivers*
 * each segment: in one pass, the sums go to the node's histogram and leave its parent's. */
#ifndef RT_HIST_HISTOGRAMS_CPU_ITEM_H
#define RT_HIST_HISTOGRAMS_CPU_ITEM_H

#include "hist/histograms/cpu/cpu.h"

#include <pthread.h>

enum {
    RT_ITEM_BUNDLES = 128,
    RT_MOST_TILE_ROWS = 1024,
    RT_GATHER_ROWS = 32,
    RT_DELIVERY_LOCKS = 256
};

typedef struct rt_item {
    size_t task;
    rt_range rows;
    const rt_panel *panel; /* or NULL */
    rt_range bundles;
    /* Where items divide the rows, each delivers the same stripes of segments. `first_stripe`
     * numbers those in the batch; it is SIZE_MAX for an item that has all the rows. */
    size_t part, first_stripe;
} rt_item;

typedef struct rt_thread_space {
    rt_pair *cells;
    rt_pair *pairs;    /* of a tile's rows */
    uint32_t *quads;   /* their codes, by rt_gather_slice */
    uint64_t *touched; /* for a packed panel: a bit for each cell, all 0 between items */
    uint32_t *listed;  /* those bits' places */
    uint32_t *matches; /* for each of a node's packed cells, the parent's */
} rt_thread_space;

typedef struct rt_build_space {
    size_t tile_rows, quad_stride;
    size_t *cells_before; /* each bundle, and after the last */
    rt_thread_space *threads;
    rt_gather_slice *gather_slice;

    rt_item *items;
    bool *delivered; /* whether any item has, for each stripe */
    struct {
        _Alignas(RT_CACHE_LINE) pthread_mutex_t mutex;
    } locks[RT_DELIVERY_LOCKS];
} rt_build_space;

/* An item in the hands of a thread. */
typedef struct rt_build {
    rt_histograms *histograms;
    const rt_histogram_batch *batch;
    const rt_build_space *space;
    rt_thread_space own;
    rt_item item;
} rt_build;

static inline bool rt_is_drawn(const rt_build *build, size_t segment)
{
    return !build->batch->mask || build->batch->mask[segment];
}

/* Each does a whole item. */
void rt_build_bundles(const rt_build *build);
void rt_build_panel(const rt_build *build);
void rt_pack_panel(const rt_build *build);

/* The delivery of one stripe, which is below RT_ITEM_BUNDLES. */
typedef struct rt_delivery {
    const rt_build *build;
    rt_pair *node, *parent; /* the histograms; `parent` may be NULL */
    bool adds;              /* to what another item delivered */
    pthread_mutex_t *lock;  /* or NULL */
} rt_delivery;

rt_delivery rt_begin_delivery(const rt_build *build, size_t stripe);
/* `sums` has all of the segment's cells, and is left 0. The cells of one not drawn become 0. */
void rt_deliver(const rt_delivery *delivery, size_t segment, rt_pair *sums);
void rt_end_delivery(const rt_delivery *delivery);

#endif
