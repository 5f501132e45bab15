/* The record of a fit ("Records" in docs/instruments.md). */
#ifndef CLI_SUPPORT_RECORD_H
#define CLI_SUPPORT_RECORD_H

#include "support/sets.h"

#include <jansson.h>

/* What `info` prints: the build, the machine and the execution. */
json_t *machine_json(const rt_context *context);

/* The caller releases both results. */
RT_CHECKED rt_status make_record(json_t **record, const request *r, const rt_context *context,
                                 const rt_model *model, const table_list *sets);
RT_CHECKED rt_status load_record(json_t **record, const char *path);
RT_CHECKED rt_status save_record(const json_t *record, const char *path);

/* Fills in the reading options that are not set, and unsets the empty. They borrow from the record.
 */
void take_reading_options(rt_read_options *options, const json_t *record);

#endif
