#include "ranks/ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

rt_status join_ranks(request *r, const rt_context *context)
{
    r->execution.collective = rt_context_execution(context)->collective;
    r->rank = own_rank(context);
    r->quiet |= r->rank > 0;
    if (r->rank > 0 && !freopen("/dev/null", "w", stdout))
        return RT_FAIL(RT_ERROR_FILE, "cannot open /dev/null: %s", strerror(errno));
    return rt_agree_on_facts(context, r->choices, r->choice_count);
}

rt_status list_places(json_t **places, const rt_context *context)
{
    RT_SCOPED rt_arena scratch = {0};
    struct place {
        struct utsname host;
        int threads, gpu;
    } own = {.threads = rt_context_execution(context)->threads,
             .gpu = rt_context_gpu(context) ? rt_context_gpu(context)->ordinal : -1},
      *all = RT_NEW(&scratch, struct place, rank_count(context));
    RT_TRY(rt_arena_status(&scratch));
    uname(&own.host);
    RT_TRY(rt_all_gather_equal(all, context, &own, sizeof own));
    *places = json_array();
    for (const struct place *p = all; p < all + rank_count(context); p++)
        json_array_append_new(
            *places,
            json_pack("{ss si so}", "host", p->host.nodename, "threads", p->threads, "device",
                      p->gpu < 0 ? json_string("cpu") : json_sprintf("cuda:%d", p->gpu)));
    return RT_OK;
}

/* ---- Traffic ---- */

static json_t *calls_json(struct rt_calls from, struct rt_calls to)
{
    return json_pack("{sI sI}", "calls", (json_int_t)(to.count - from.count), "bytes",
                     (json_int_t)(to.bytes - from.bytes));
}

static json_t *stage_json(const rt_traffic *from, const rt_traffic *to)
{
    return json_pack("{so so so so}", "all_reduce", calls_json(from->all_reduce, to->all_reduce),
                     "reduce_scatter", calls_json(from->reduce_scatter, to->reduce_scatter),
                     "all_gather", calls_json(from->all_gather, to->all_gather), "exchange",
                     calls_json(from->exchange, to->exchange));
}

json_t *traffic_json(const rt_context *context, const rt_traffic *before_training)
{
    return json_pack("{so so}", "setup", stage_json(&(rt_traffic){0}, before_training), "rounds",
                     stage_json(before_training, rt_context_traffic(context)));
}

/* ---- Rows in order ---- */

/* Where a rank keeps its text until its turn, so that all can work at once in bounded memory. */
typedef struct spool {
    rt_arena arena;
    FILE *file;
    char path[PATH_MAX]; /* which it no longer has */
    const rt_holding *holdings;
    size_t count;
    int64_t *bytes; /* of each holding */
} spool;

static void close_spool(spool *s)
{
    if (s->file)
        fclose(s->file);
    rt_arena_release(&s->arena);
}

static rt_status spool_failed(const spool *s)
{
    return RT_FAIL(RT_ERROR_FILE, "%s: cannot write: %s; set TMPDIR to another folder", s->path,
                   strerror(errno));
}

static rt_status open_spool(spool *s)
{
    const char *folder = getenv("TMPDIR");
    snprintf(s->path, sizeof s->path, "%s/reprotree-XXXXXX", folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkstemp(s->path);
    if (descriptor < 0)
        return spool_failed(s);
    unlink(s->path);
    s->file = fdopen(descriptor, "w+b");
    return s->file ? RT_OK : spool_failed(s);
}

static rt_status fill_spool(spool *s, size_t rank, row_writer *write, const void *content)
{
    s->bytes = RT_NEW(&s->arena, int64_t, s->count);
    RT_TRY(rt_arena_status(&s->arena));
    RT_TRY(open_spool(s));
    for (size_t h = 0, first = 0; h < s->count; h++) {
        if (s->holdings[h].rank != rank)
            continue;
        const off_t before = ftello(s->file);
        RT_TRY(write(s->file, content, first, s->holdings[h].rows));
        s->bytes[h] = ftello(s->file) - before;
        first += s->holdings[h].rows;
    }
    return ferror(s->file) || fseeko(s->file, 0, SEEK_SET) != 0 ? spool_failed(s) : RT_OK;
}

static rt_status pass_on(FILE *stream, const rt_context *context, spool *s, size_t holder,
                         size_t bytes)
{
    enum { BLOCK_BYTES = 1 << 22 };
    RT_SCOPED rt_arena scratch = {0};
    const bool gives = own_rank(context) == holder, takes = own_rank(context) == 0;
    char *out = RT_NEW(&scratch, char, gives ? BLOCK_BYTES : 0),
         *in = RT_NEW(&scratch, char, takes ? BLOCK_BYTES : 0);
    RT_TRY(rt_arena_status(&scratch));
    for (size_t done = 0; done < bytes; done += BLOCK_BYTES) {
        const size_t length = MIN(BLOCK_BYTES, bytes - done);
        if (gives && fread(out, 1, length, s->file) != length)
            return spool_failed(s);
        RT_TRY(rt_hand_over(context, 0, in, holder, out, length));
        if (takes)
            fwrite(in, 1, length, stream);
    }
    return RT_OK;
}

rt_status write_all_rows(FILE *stream, const rt_context *context, const rt_table *table,
                         row_writer *write, const void *content)
{
    if (rank_count(context) == 1)
        return write(stream, content, 0, rt_table_rows(table));
    __attribute__((cleanup(close_spool))) spool s = {0};
    s.holdings = rt_table_holdings(&s.count, table);
    RT_TRY(fill_spool(&s, own_rank(context), write, content));
    RT_TRY(rt_all_reduce(context, s.bytes, s.count, RT_SUM_INT64));
    for (size_t h = 0; h < s.count; h++)
        RT_TRY(pass_on(stream, context, &s, s.holdings[h].rank, (size_t)s.bytes[h]));
    return RT_OK;
}
