/* For writing a front end (frontend/runtime.h): the library's files, and its JSON. */
#ifndef REPROTREE_FRONTEND_TREE_H
#define REPROTREE_FRONTEND_TREE_H

#include <reprotree/frontend/table.h>
#include <reprotree/tree.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* For rt_check_output, before any work is done. */
extern const rt_output_kind rt_model_output, rt_xgboost_output, rt_c_output, rt_record_output;

/* The options for the rows that a model of these settings is to be made from. */
rt_read_options rt_options_for_training(rt_read_options given, const rt_settings *settings);

/* Those for its validation sets: the same notation, and the model's columns. */
rt_read_options rt_options_for_validation(rt_read_options given, const rt_model *model);

/* ---- JSON, as values of jansson. The caller releases a result, which is NULL on failure. ---- */

struct json_t;

/* Beside these two layouts of one line, a positive one is the indent of an item on its own line. */
enum { RT_JSON_COMPACT = -1, RT_JSON_SPACED = 0 };

/* With the same bytes on every host. Every real reads back exactly, and users' text is escaped. The
 * caller checks the stream for errors. */
void rt_json_write(FILE *stream, const struct json_t *json, int layout);

/* Every setting's text by its name. */
struct json_t *rt_settings_json(const rt_settings *settings);

/* The build, the machine and the execution, as in a record. `mpi` is as in rt_fit. */
struct json_t *rt_machine_json(const rt_context *context, const char *mpi);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
