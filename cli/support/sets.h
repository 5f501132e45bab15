/* The tables of a fit. */
#ifndef CLI_SUPPORT_SETS_H
#define CLI_SUPPORT_SETS_H

#include "support/command.h"

/* The training table, and then the validation sets. */
typedef struct table_list {
    rt_arena arena;
    rt_table **tables;
    size_t count;
} table_list;

#define SCOPED_TABLES __attribute__((cleanup(close_table_list)))

/* Makes room for the tables of a request, which start as NULL. */
RT_CHECKED rt_status open_table_list(table_list *list, const request *r);
void close_table_list(table_list *list);

/* Reads each --valid, with a model's columns. */
RT_CHECKED rt_status read_validation_sets(table_list *list, const request *r,
                                          const rt_context *context, const rt_model *model);

/* A trainer on the first table, which watches the others. The caller frees it, even after a
 * failure. */
RT_CHECKED rt_status start_trainer(rt_trainer **trainer, const rt_context *context, rt_model *model,
                                   const table_list *list);

/* For repeating a step whose notes have been printed once. */
RT_CHECKED rt_status create_silent_context(rt_context **context, const request *r);

/* The files from an operand on, and each --valid, with their tables unless `list` is NULL. */
RT_CHECKED rt_status describe_fit(rt_fit *fit, request *r, size_t first_operand,
                                  const table_list *list);

#endif
