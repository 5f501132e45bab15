/* Sending an item for each row to the rank that deals with that row, and bringing answers back. */
#ifndef RT_TREE_DATA_ROW_EXCHANGE_H
#define RT_TREE_DATA_ROW_EXCHANGE_H

#include "runtime/collective/collective.h"

typedef struct rt_row_exchange {
    const rt_context *context;
    size_t rows, arrivals;
    uint32_t *places;        /* of each row, among the items sent */
    size_t *sent, *received; /* items, for each rank */
} rt_row_exchange;

/* Takes over `ranks`, which has each row's destination. The plan lives in `arena`. */
RT_CHECKED rt_status rt_row_exchange_plan(rt_row_exchange *plan, rt_arena *arena,
                                          const rt_context *context, uint32_t *ranks, size_t rows);

/* From an item of `size` bytes for each row, to one for each arrival, in a buffer from `arena`. */
RT_CHECKED rt_status rt_send_rows(void **arrived, rt_arena *arena, const rt_row_exchange *plan,
                                  const void *items, size_t size);

/* From an answer for each arrival, to one for each row. */
RT_CHECKED rt_status rt_return_answers(void *items, const rt_row_exchange *plan,
                                       const void *answers, size_t size);

#endif
