/* Growing some rounds of a published model again, from the data and the rounds before them. */
#ifndef RT_TREE_CHECK_REBUILD_H
#define RT_TREE_CHECK_REBUILD_H

#include "runtime/messages/phrase.h"

#include <reprotree/check.h>

/* The first thing that the data did not make. Plain bytes, so that ranks can share it. */
typedef struct rt_fault {
    enum { RT_NO_FAULT, RT_FAULT_AT_START, RT_FAULT_IN_TREE } where;
    size_t round, output, node;
    rt_phrase published, rebuilt;
} rt_fault;

typedef struct rt_rebuilding {
    const rt_model *model;
    const rt_table *table; /* all of the rows, bound for that model */
    const rt_callbacks *callbacks;
    const rt_context *owner; /* which may be cancelled */
} rt_rebuilding;

/* `rounds` ascend. Round 0 is rebuilt too, as all others need its noise. The context has one rank.
 */
RT_CHECKED rt_status rt_rebuild_rounds(rt_fault *fault, const rt_context *context,
                                       const rt_rebuilding *job, const size_t *rounds,
                                       size_t count);

#endif
