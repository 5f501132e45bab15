/* Readers of a model file's members, which depend on those before them here.
 *
 * Anyone can recompute a checksum, so every index is checked too, and no allocation is larger
 * than the file warrants. Each reader returns false at the first thing wrong. Those that
 * accept no member at all are for members that version 1 lacks. */
#ifndef RT_TREE_IO_LOAD_MEMBERS_H
#define RT_TREE_IO_LOAD_MEMBERS_H

#include "tree/io/model_json.h"

RT_CHECKED bool rt_read_model_features(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_weight(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_group(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_later_labels(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_base_margin_columns(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_layout(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_label(rt_model *model, const json_t *json);

RT_CHECKED bool rt_read_model_score_splits(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_stale_score_splits(rt_model *model, const json_t *json);
RT_CHECKED bool rt_read_model_trees(rt_model *model, const json_t *json);

#endif
