/* A tree's six arrays in the model file. They are nearly all of it, so they bypass jansson, which
 * would allocate for each number. */
#ifndef RT_TREE_IO_TREE_COLUMNS_H
#define RT_TREE_IO_TREE_COLUMNS_H

#include "tree/model/digest.h"

#include <jansson.h>

typedef enum rt_node_field {
    RT_LEFT_FIELD,
    RT_FEATURE_FIELD,
    RT_VALUE_FIELD,
    RT_MISSING_LEFT_FIELD,
    RT_GAIN_FIELD,
    RT_COVER_FIELD,
    RT_NODE_FIELDS
} rt_node_field;

extern const char *const rt_node_field_names[RT_NODE_FIELDS];

/* ---- Writing ---- */

/* One line, with a null character in place of each list of levels. Those change whenever the model
 * comes to name other levels, and the rest never does. */
void rt_write_tree_line(FILE *stream, const rt_tree *tree);

/* Writes such lines of all the model's trees, and fills in the lists. */
void rt_write_tree_lines(FILE *stream, const char *lines, size_t bytes, const rt_model *model);

/* As rt_json_checksum would take the array of all the model's trees. */
void rt_digest_tree_columns(rt_digest *digest, const rt_model *model);

/* ---- Reading ---- */

/* A *packed* array is a JSON string that starts with a null character, as no parsed one does. It
 * holds the array in the checksum's encoding. */
typedef struct rt_packed_array {
    const char *at, *end;
} rt_packed_array;

/* Packs the JSON array at `*text`, and moves past it. NULL unless its items are numbers, infinities
 * and arrays of numbers. `scratch` and `room` start as zeros, and serve any number of calls. */
json_t *rt_pack_array(const char **text, const char *end, rt_arena *scratch, char **room);

/* It is empty if the value is not packed. */
rt_packed_array rt_packed_array_of(const json_t *json);

/* Each takes the next item, if it is of its kind. */
RT_CHECKED bool rt_take_real(double *value, rt_packed_array *array);
RT_CHECKED bool rt_take_bracket(char bracket, rt_packed_array *array);

#endif
