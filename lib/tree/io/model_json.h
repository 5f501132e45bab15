/* What saving and loading share. docs/formats.md describes the format. */
#ifndef RT_TREE_IO_MODEL_JSON_H
#define RT_TREE_IO_MODEL_JSON_H

#include "runtime/file.h"
#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "tree/model/model.h"

#include <jansson.h>
#include <reprotree/frontend/tree.h>

#define RT_MODEL_FORMAT "reprotree model"
enum { RT_MODEL_VERSION = 2 };

/* By rt_level_kind, and then NULL. */
extern const char *const rt_level_kind_names[];

/* A large set of levels is a text with one of these for each four, of which the first is bit 0. */
#define RT_SET_DIGITS "0123456789abcdef"

/* A model's trees come with their arrays packed (tree_columns.h). */
RT_CHECKED rt_status rt_json_read_file(json_t **document, const char *path);
RT_CHECKED rt_status rt_json_parse(json_t **document, const char *text, size_t bytes,
                                   const char *name);

/* What rt_json_read_file would parse. */
RT_CHECKED rt_status rt_json_read_text(char **text, size_t *bytes, rt_arena *arena,
                                       const char *path);

/* Checks all that rt_model_load does. `path` is for messages. */
RT_CHECKED rt_status rt_model_from_json(rt_model **model, json_t *document, const char *path);

/* Takes over `item`. After a failure, `*array` is NULL and stays so. */
void rt_json_append(json_t **array, json_t *item);

/* True for an integer from 0 up to, but not including, `limit`. */
RT_CHECKED bool rt_json_to_index(size_t *index, const json_t *json, size_t limit);

/* JSON has no infinities, so they are the strings "inf" and "-inf". */
json_t *rt_json_from_real(double value);
RT_CHECKED bool rt_json_to_real(double *value, const json_t *json);

/* A hash of every member but "checksum". The fingerprint guards predictions; this also guards
 * names and settings. Spacing, the order of keys and the spelling of numbers do not change it.
 * The trees are taken from `trees`, unless that is NULL. */
void rt_json_checksum(char hex[RT_FINGERPRINT_BYTES], json_t *document, const rt_model *trees);

#endif
