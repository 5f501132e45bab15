/* What a model remembers about its table, and the view of a table through it. */
#ifndef RT_TABLE_SCHEMA_H
#define RT_TABLE_SCHEMA_H

#include "table/columns/levels.h"
#include "table/schema/names.h"

typedef struct rt_field {
    const char *name;        /* or NULL; the features have names all or none */
    const rt_levels *levels; /* NULL unless it is categorical */
    rt_type type;
    rt_notation notation;
    bool is_reversed; /* of two classes, the earlier is the positive one, and so has the code 1 */
} rt_field;

struct rt_schema {
    rt_field *features;
    size_t feature_count;
    rt_field label;                 /* its levels are the classes */
    const char *const *class_names; /* as the label spelled them, or NULL if the levels do */
    rt_field weight, group;
    rt_field *later_labels, *base_margins;
    size_t later_label_count, base_margin_count;
    rt_layout layout;
    bool learns_levels; /* whether a resumed model takes up those that it does not name */
    bool text_is_categories;
};

/* As a model's file spells them, and then NULL. */
extern const char *const rt_type_names[];

static inline size_t rt_schema_margin_side(const rt_schema *schema)
{
    return RT_SINGLE_SIDES + schema->later_label_count;
}

static inline size_t rt_schema_side_count(const rt_schema *schema)
{
    return rt_schema_margin_side(schema) + schema->base_margin_count;
}

static inline rt_field *rt_schema_side(const rt_schema *schema, size_t side)
{
    const rt_field *const single[] = {&schema->label, &schema->weight, &schema->group};
    const size_t margins = rt_schema_margin_side(schema);
    return side < RT_SINGLE_SIDES ? (rt_field *)single[side]
           : side < margins       ? &schema->later_labels[side - RT_SINGLE_SIDES]
                                  : &schema->base_margins[side - margins];
}

/* NULL if the schema has no such side column, or no name for it. */
static inline const char *rt_schema_side_name(const rt_schema *schema, size_t side)
{
    return side < rt_schema_side_count(schema) ? rt_schema_side(schema, side)->name : NULL;
}

/* Of a schema that has them: those of its features, and then of its side columns. */
RT_CHECKED rt_status rt_schema_names(rt_names *index, rt_arena *arena, const rt_schema *schema);

/* Describes a bound table, with the levels that occur on any rank and are not rare. The label gets
 * no classes: they depend on the objective. */
RT_CHECKED rt_status rt_schema_infer(rt_schema *schema, rt_arena *arena, const rt_context *context,
                                     const rt_table *table, rt_rarity rarity);

/* Gives the schema the names of its classes, from the table that they were found in. */
RT_CHECKED rt_status rt_name_classes(rt_schema *schema, rt_arena *arena, const rt_table *table);

/* The code of the level that a text is bound to, or NaN. Needs the standard state. */
float rt_find_level(const rt_levels *levels, const char *text);

/* Gives the schema's categorical features the levels of `table` in place of their own. The new
 * fields are in `arena`, and the old ones stay as they were. */
RT_CHECKED rt_status rt_collect_features(rt_schema *schema, rt_arena *arena,
                                         const rt_context *context, const rt_table *table,
                                         rt_rarity rarity);

/* A view of `table` in which each categorical feature, and a label with classes, holds the
 * schema's codes. The table has the schema's features in order. The view lives in `arena`,
 * borrows from `table` and `schema`, and is not passed to rt_table_free. */
RT_CHECKED rt_status rt_schema_encode(rt_table *view, rt_arena *arena, const rt_context *context,
                                      const rt_schema *schema, const rt_table *table);

#endif
