/* Storing columns that are mostly 0 by their entries, so that later passes skip the rest. */
#ifndef RT_TABLE_COLUMNS_THIN_H
#define RT_TABLE_COLUMNS_THIN_H

#include "table/columns/storage.h"

/* Replaces such features by sparse twins in `arena`, where that pays. It reads them once. */
RT_CHECKED rt_status rt_thin_features(rt_table *table, rt_arena *arena, const rt_context *context);

#endif
