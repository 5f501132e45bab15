/* Arrow's C stream, built by hand. tests/python has the streams of real producers. */
#include "reading.h"

#include <reprotree/arrow.h>

#include <errno.h>

static int released;

static void release_array(struct ArrowArray *array)
{
    released++;
    array->release = NULL;
}

static void release_schema(struct ArrowSchema *schema)
{
    released++;
    schema->release = NULL;
}

static const double reals[] = {0.5, 1.5, 2.5, 3.5};
static const int32_t offsets[] = {0, 1, 3, 3, 5}, days[] = {9, 0, 1, -1};
static const int8_t codes[] = {0, 3, 1, 4};
static const uint8_t all_but_third = 0xFB;

#define ARRAY_OF(nulls, count, ...)                                                                \
    {                                                                                              \
        .length = 4, .null_count = (nulls), .n_buffers = (count), .buffers = (const void *[])      \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static struct ArrowArray words = ARRAY_OF(0, 3, NULL, offsets, "abcde");
static struct ArrowArray children[] = {ARRAY_OF(0, 2, NULL, reals),
                                       ARRAY_OF(-1, 2, &all_but_third, days),
                                       ARRAY_OF(0, 2, NULL, codes), ARRAY_OF(0, 1, NULL)};
static struct ArrowSchema text = {.format = "u"};
static struct ArrowSchema fields[] = {{.format = "g", .name = "x"},
                                      {.format = "tdD", .name = "day"},
                                      {.format = "c", .name = "y", .dictionary = &text},
                                      {.format = "+w:1", .name = "list"}};

/* A batch for each slice of the four rows, and then the error. */
typedef struct plan {
    const int64_t (*slices)[2];
    size_t count;
    int error;
} plan;

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    static struct ArrowSchema *all[] = {fields, fields + 1, fields + 2, fields + 3};
    (void)stream;
    *out = (struct ArrowSchema){
        .format = "+s", .n_children = 4, .children = all, .release = release_schema};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    static struct ArrowArray *all[] = {children, children + 1, children + 2, children + 3};
    static const void *no_nulls[1];
    plan *p = stream->private_data;
    if (!p->count)
        return out->release = NULL, p->error;
    children[2].dictionary = &words;
    *out = (struct ArrowArray){.offset = (*p->slices)[0],
                               .length = (*p->slices)[1],
                               .n_buffers = 1,
                               .buffers = no_nulls,
                               .n_children = 4,
                               .children = all,
                               .release = release_array};
    p->slices++, p->count--;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return "the disk is on fire";
}

static void release_stream(struct ArrowArrayStream *stream)
{
    released++;
    stream->release = NULL;
}

static rt_status import(rt_table **table, plan p)
{
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_stream, &p};
    released = 0;
    return rt_table_from_arrow(table, random_context(), &stream, NULL);
}

Test(arrow, batches_are_joined_and_bound_like_a_file)
{
    rt_table *columns, *table;
    assert_ok(import(&columns, (plan){(const int64_t[][2]){{1, 2}, {2, 0}, {0, 1}}, .count = 3}));
    assert_that(released == 5);
    assert_ok(
        rt_table_bind(&table, random_context(), columns, OPTIONS(.label = "Y", .ignore = "list")));
    assert_text(spell_table(table), "x=1.5,2.5,0.5 day=0,?,777600 -> y~de,bc,a");
    assert_that(rt_table_feature(table, 1)->holds == RT_TIME);
    rt_table_free(table);
    assert_fails(rt_table_bind(&table, random_context(), columns, NULL), RT_ERROR_DATA,
                 "column \"list\" holds no numbers");
    rt_table_free(columns);
}

Test(arrow, floats_in_one_batch_are_borrowed_until_the_table_is_freed)
{
    rt_table *columns;
    assert_ok(import(&columns, (plan){(const int64_t[][2]){{1, 2}}, .count = 1}));
    assert_that(rt_table_feature(columns, 0)->cells == reals + 1 && released == 2);
    rt_table_free(columns);
    assert_that(released == 3);
}

Test(arrow, everything_is_released_after_a_failure)
{
    rt_table *columns;
    assert_fails(import(&columns, (plan){(const int64_t[][2]){{0, 2}}, 1, EIO}), RT_ERROR_DATA,
                 "the disk is on fire");
    assert_that(!columns && released == 3);
    assert_fails(import(&columns, (plan){(const int64_t[][2]){{0, 4}}, .count = 1}), RT_ERROR_DATA,
                 "column \"y\" has an index that is not in");
    assert_fails(import(&columns, (plan){(const int64_t[][2]){{3, 2}}, .count = 1}), RT_ERROR_DATA,
                 "does not fit its schema");
    assert_that(!columns && released == 3);
}
