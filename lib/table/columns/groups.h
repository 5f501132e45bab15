/* The rows of a table, grouped by the keys in one of its columns. */
#ifndef RT_TABLE_GROUPS_H
#define RT_TABLE_GROUPS_H

#include "table/columns/storage.h"

/* For each row, the low and high halves of a hash of its group's id, and of nothing else: XXH3-128
 * of the byte `n` and the little-endian float64 of a number, with -0 as 0, or of the byte `t` and
 * the bytes of a text. Digits that float64 would round are the text of that integer, with no plus
 * sign, leading zeros or fraction, and 1e999 is text too. So is every id of a verbatim column.
 *
 * The table must have a group. Fails where an id is missing. Needs the standard state. */
RT_CHECKED rt_status rt_group_keys(uint64_t (*keys)[2], const rt_table *table);

#endif
