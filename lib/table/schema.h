/* What a model remembers about its table, and the view of a table through it. */
#ifndef RT_TABLE_SCHEMA_H
#define RT_TABLE_SCHEMA_H

#include "table/levels.h"

typedef struct rt_field {
    const char *name;        /* or NULL; the features have names all or none */
    const rt_levels *levels; /* NULL for a column of numbers */
} rt_field;

struct rt_schema {
    rt_field *features;
    size_t feature_count;
    rt_field label; /* its levels are the classes */
    rt_field weight, group;
    rt_field *base_margins;
    size_t base_margin_count;
    rt_layout layout;
    bool learns_levels; /* whether a resumed model takes up those that it does not name */
};

static inline size_t rt_schema_side_count(const rt_schema *schema)
{
    return RT_MARGIN_SIDE + schema->base_margin_count;
}

static inline rt_field *rt_schema_side(const rt_schema *schema, size_t side)
{
    const rt_field *const single[] = {&schema->label, &schema->weight, &schema->group};
    return side < RT_MARGIN_SIDE ? (rt_field *)single[side]
                                 : &schema->base_margins[side - RT_MARGIN_SIDE];
}

/* NULL if the schema has no such side column, or no name for it. */
static inline const char *rt_schema_side_name(const rt_schema *schema, size_t side)
{
    return side < rt_schema_side_count(schema) ? rt_schema_side(schema, side)->name : NULL;
}

/* Describes `table`, with the levels that occur on any rank and are not rare. The label gets no
 * classes: they depend on the objective. */
RT_CHECKED rt_status rt_schema_infer(rt_schema *schema, rt_arena *arena, const rt_context *context,
                                     const rt_table *table, rt_rarity rarity);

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
