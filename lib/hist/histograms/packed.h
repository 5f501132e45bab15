/* The histograms of a wide, sparse table, in memory and time that follow a node's entries.
 *
 * A slot keeps only those cells of a panel that its rows touched. It also drops each segment that
 * can split neither its node nor any below: one side of every split is made of entries, and these
 * weigh too little. A child that is found by subtraction keeps its parent's cells in place. */
#ifndef RT_HIST_HISTOGRAMS_PACKED_H
#define RT_HIST_HISTOGRAMS_PACKED_H

#include "runtime/arena.h"

#include <pthread.h>
#include <reprotree/hist.h>

/* One segment's cells, ascending by bin. */
typedef struct rt_run {
    uint32_t segment, first, count;
    uint32_t zero;        /* the place among them of the bin of 0, which is always there */
    bool ends_in_missing; /* the last is the cell of missing values */
    bool has_every_bin;   /* so far as they go, so that a bin is its own place */
    bool shared;          /* during a subtraction: the child has it too */
} rt_run;

/* What a slot has of one panel. */
typedef struct rt_packed {
    rt_pair total;
    rt_pair *cells; /* NULL until it has room */
    uint32_t *bins; /* of each cell */
    rt_run *runs;   /* ascending */
    size_t run_count;
    unsigned log_bytes; /* of its room */
} rt_packed;

enum { RT_PACKED_CELL_BYTES = sizeof(rt_pair) + sizeof(uint32_t) };

/* Room that slots have given back, by the logarithm of its size. Any thread may call on it. */
typedef struct rt_spare_room {
    pthread_mutex_t lock;
    rt_arena arena;
    size_t lent_bytes; /* that slots have now */
    void *first[64];   /* each begins with a pointer to the next */
} rt_spare_room;

/* Gives an empty list room for so many cells and runs. A failure is left in the arena. */
bool rt_packed_reserve(rt_packed *packed, rt_spare_room *spare, size_t cells, size_t runs);
void rt_packed_release(rt_packed *packed, rt_spare_room *spare);

#endif
