/* A table from Arrow's C stream interface. Its arrays are all fetched, and then each column is read
 * by one thread. */
#include "table/read/arrow/column.h"

#include "runtime/host_state.h"
#include "runtime/threads/parallel.h"

typedef struct stream {
    rt_arena arena; /* releases the batches */
    struct ArrowSchema schema;
    struct ArrowArray **batches; /* none is empty */
    size_t batch_count, rows;
    bool has_columns; /* it is of structs */
} stream;

typedef struct field {
    rt_arena arena;
    const struct ArrowSchema *schema;
    size_t child;
    rt_column column;
    const char *fault;
} field;

typedef struct job {
    const stream *stream;
    field *fields;
    const bool *is_used;
} job;

static void release_batch(void *batch_)
{
    struct ArrowArray *batch = batch_;
    if (batch->release)
        batch->release(batch);
}

static rt_status check(int error, struct ArrowArrayStream *source)
{
    const char *text = error ? source->get_last_error(source) : NULL;
    return error ? RT_FAIL(RT_ERROR_DATA, "the Arrow stream failed: %s",
                           text ? text : strerror(error))
                 : RT_OK;
}

static rt_status fetch(stream *s, struct ArrowArrayStream *source)
{
    RT_TRY(check(source->get_schema(source, &s->schema), source));
    s->has_columns = !strcmp(s->schema.format, "+s");
    for (;;) {
        struct ArrowArray *batch = RT_NEW(&s->arena, struct ArrowArray, 1);
        RT_TRY(rt_arena_status(&s->arena));
        RT_TRY(rt_arena_adopt(&s->arena, batch, release_batch));
        RT_TRY(check(source->get_next(source, batch), source));
        if (!batch->release)
            return RT_OK;
        if (batch->length < 0 || (s->has_columns && batch->n_children != s->schema.n_children))
            return RT_FAIL(RT_ERROR_DATA,
                           "the Arrow stream has an array that does not fit its schema");
        if ((s->rows += (size_t)batch->length) > RT_MAX_ROWS)
            return RT_FAIL(RT_ERROR_DATA,
                           "the Arrow stream has more rows than the limit of %d for one table",
                           RT_MAX_ROWS);
        RT_TRY(rt_arena_reserve(&s->arena, &s->batches, s->batch_count + 1, sizeof(void *)));
        s->batches[s->batch_count] = batch;
        s->batch_count += batch->length > 0;
    }
}

static void read_field(void *job_, size_t item, size_t thread)
{
    (void)thread;
    const job *j = job_;
    const stream *s = j->stream;
    field *f = &j->fields[item];
    rt_arrow_slice *slices = RT_NEW(&f->arena, rt_arrow_slice, s->batch_count);
    f->column = (rt_column){sizeof f->column, .holds = RT_OTHER};
    if (!slices || !j->is_used[item])
        return;
    for (size_t b = 0; b < s->batch_count; b++) {
        const struct ArrowArray *batch = s->batches[b];
        slices[b] = s->has_columns
                        ? (rt_arrow_slice){batch->children[f->child],
                                           batch,
                                           {(size_t)batch->offset, (size_t)batch->length}}
                        : (rt_arrow_slice){batch, .range = {0, (size_t)batch->length}};
    }
    f->fault =
        rt_arrow_read_column(&f->column, &f->arena, f->schema, slices, s->batch_count, s->rows);
    rt_arena_free(&f->arena, slices);
}

static rt_status read_fields(rt_table *table, const rt_context *context, const stream *s,
                             const rt_schema *schema)
{
    RT_SCOPED rt_arena scratch = {0};
    const size_t children = s->has_columns ? (size_t)s->schema.n_children : 1;
    field *fields = RT_NEW(&scratch, field, children);
    const char **names = RT_NEW(&scratch, const char *, children);
    bool *is_used = RT_NEW(&scratch, bool, children);
    RT_TRY(rt_arena_status(&scratch));
    size_t count = 0;
    for (size_t child = 0; child < children; child++) {
        const struct ArrowSchema *own = s->has_columns ? s->schema.children[child] : &s->schema;
        const rt_text name = rt_list_of(own->name);
        if (rt_starts_with(name, "__index_level_")) /* the row index of pandas */
            continue;
        names[count] =
            name.length || s->has_columns ? rt_arena_string(&table->arena, name.at) : NULL;
        fields[count++] = (field){.schema = own, .child = child};
    }
    RT_TRY(rt_arena_status(&table->arena));
    RT_TRY(rt_schema_may_use(is_used, s->has_columns ? schema : NULL, names, count));

    rt_parallel_for(context, count, read_field, &(job){s, fields, is_used});
    rt_status status = RT_OK;
    for (size_t i = 0; i < count; i++) {
        field *f = &fields[i];
        f->column.name = names[i];
        status = status == RT_OK ? rt_arena_status(&f->arena) : status;
        if (status == RT_OK && f->fault)
            status = RT_FAIL(RT_ERROR_DATA, "column %s %s", rt_quote(names[i] ? names[i] : "").text,
                             f->fault);
        rt_arena_merge(&table->arena, &f->arena);
        status = status == RT_OK ? rt_table_add(table, RT_FEATURE, &f->column) : status;
    }
    return status;
}

rt_status rt_table_from_arrow(rt_table **table, const rt_context *context,
                              struct ArrowArrayStream *source, const rt_schema *schema)
{
    *table = NULL;
    if (!source || !source->release)
        return RT_FAIL(RT_ERROR_ARGUMENT, "the Arrow stream has been released");
    stream s = {0};
    rt_status status = fetch(&s, source); /* in the caller's state, since it runs the producer */
    source->release(source);
    if (status == RT_OK && (status = rt_table_create(table, s.rows)) == RT_OK) {
        RT_STANDARD_STATE();
        status = read_fields(*table, context, &s, schema);
    }
    if (s.schema.release)
        s.schema.release(&s.schema);
    if (status == RT_OK && s.batch_count == 1) /* only then may a column borrow */
        rt_arena_merge(&(*table)->arena, &s.arena);
    rt_arena_release(&s.arena);
    if (status != RT_OK)
        rt_table_free(*table), *table = NULL;
    return status;
}
