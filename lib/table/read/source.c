#include "table/read/source.h"

#include "runtime/threads/parallel.h"
#include "table/read/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 1 << 16, SEARCHED_BYTES = 1 << 21 };

/* ---- What is not a table ---- */

static size_t last_line_of(rt_text text)
{
    size_t line = 1;
    for (rt_text rest = text; rest.length;)
        line += rt_text_end(rt_take_line(&rest)) < rt_text_end(text);
    return line;
}

typedef struct nul_search {
    rt_text text;
    atomic_bool found;
} nul_search;

/* This is also where a mapped file's pages are first touched. */
static void search_block(void *search_, size_t item, size_t thread)
{
    (void)thread;
    nul_search *search = search_;
    const rt_range block = rt_block_of(search->text.length, SEARCHED_BYTES, item);
    if (!search->found && memchr(search->text.at + block.first, '\0', block.count))
        search->found = true;
}

static rt_status refuse_nul(const rt_source *source, const rt_context *context, rt_text part)
{
    const rt_text content = source->content;
    nul_search search = {.text = part};
    if (!rt_starts_with(content, RT_NPY_MAGIC))
        rt_parallel_for(context, rt_ceil_div(part.length, SEARCHED_BYTES), search_block, &search);
    const char *nul = search.found ? memchr(part.at, '\0', part.length) : NULL;
    if (!nul)
        return RT_OK;
    return RT_FAIL(RT_ERROR_DATA,
                   "%s, line %zu: a NUL byte shows that this is not %s text; if it is UTF-16, as "
                   "Excel's Unicode text is, give {encoding=utf-16}",
                   source->path, last_line_of(rt_text_between(content.at, nul)),
                   source->encoding ? source->encoding : "UTF-8");
}

/* Judges the content by its first bytes, so that what is large or never ends is refused quickly. */
static rt_status check_head(const rt_source *source, const rt_context *context)
{
    const rt_text head = {source->content.at, rt_min(source->content.length, HEAD_BYTES)};
    RT_TRY(rt_refuse_foreign_format(head, source->path));
    return source->encoding || rt_is_gzip(head) ? RT_OK : refuse_nul(source, context, head);
}

/* ---- From a path to text ---- */

static rt_status cannot_read(const rt_source *source)
{
    return RT_FAIL(RT_ERROR_FILE, "cannot read %s: %s", source->path, strerror(errno));
}

static void unmap(void *mapping_)
{
    const rt_text *mapping = mapping_;
    munmap((void *)mapping->at, mapping->length);
}

static bool map_file(rt_source *source, int descriptor)
{
    struct stat status;
    rt_text *mapping = RT_NEW(&source->arena, rt_text, 1);
    if (!mapping || fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    mapping->length = (size_t)status.st_size;
    mapping->at = mmap(NULL, mapping->length, PROT_READ, MAP_PRIVATE, descriptor, 0);
    source->content = *mapping;
    return mapping->at != MAP_FAILED && rt_arena_adopt(&source->arena, mapping, unmap) == RT_OK;
}

static rt_status read_stream(rt_source *source, const rt_context *context, int descriptor)
{
    char *bytes = NULL;
    for (size_t length = 0;;) {
        RT_TRY(RT_RESERVE(&source->arena, bytes, length + HEAD_BYTES));
        source->content = (rt_text){bytes, length};
        if (length == HEAD_BYTES)
            RT_TRY(check_head(source, context));
        const ssize_t got = read(descriptor, bytes + length, HEAD_BYTES - length % HEAD_BYTES);
        if (got <= 0)
            return got ? cannot_read(source) : RT_OK;
        length += (size_t)got;
    }
}

static rt_status load(rt_source *source, const rt_context *context)
{
    if (source->is_standard_input)
        return read_stream(source, context, STDIN_FILENO);
    const int descriptor = open(source->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_read(source);
    const rt_status status =
        map_file(source, descriptor) ? RT_OK : read_stream(source, context, descriptor);
    close(descriptor);
    return status;
}

static void replace_content(rt_source *source, rt_text content, rt_arena *owner)
{
    rt_arena_release(&source->arena);
    source->content = content;
    source->arena = rt_arena_take(owner);
}

static rt_status unpack(rt_source *source, const rt_context *context)
{
    RT_SCOPED rt_arena arena = {0};
    rt_source head = {source->path, .encoding = source->encoding};
    RT_TRY(rt_gunzip(&head.content, &arena, source->content, HEAD_BYTES, source->path));
    RT_TRY(check_head(&head, context));
    rt_arena_release(&arena);
    rt_text plain;
    RT_TRY(rt_gunzip(&plain, &arena, source->content, SIZE_MAX, source->path));
    replace_content(source, plain, &arena);
    return RT_OK;
}

static rt_status recode(rt_source *source)
{
    enum { MOST_GROWTH = 4 }; /* a byte is at most a character, and unused room is not touched */
    RT_SCOPED rt_arena arena = {0};
    size_t unread = source->content.length, room = MOST_GROWTH * unread;
    char *in = (char *)source->content.at, *text = RT_NEW(&arena, char, room), *out = text;
    RT_TRY(rt_arena_status(&arena));
    iconv_t converter = iconv_open("UTF-8", source->encoding);
    if ((intptr_t)converter == -1)
        return RT_FAIL(RT_ERROR_ARGUMENT,
                       "{encoding} must be a name that `iconv -l` lists, such as windows-1252, "
                       "latin1 or utf-16, not %s",
                       rt_quote(source->encoding).text);
    iconv(converter, &in, &unread, &out, &room);
    iconv(converter, NULL, NULL, &out, &room); /* some hold a letter back, for its accent */
    iconv_close(converter);
    if (unread)
        return RT_FAIL(RT_ERROR_DATA, "%s, line %zu is not %s text; give another {encoding}",
                       source->path, last_line_of(rt_text_between(text, out)), source->encoding);
    replace_content(source, rt_text_between(text, out), &arena);
    return RT_OK;
}

/* ---- A rank's part ---- */

/* The start of the first line that starts at or after an offset. */
static const char *line_from(rt_text content, size_t offset)
{
    if (!offset || offset == content.length)
        return content.at + offset;
    rt_text rest = rt_text_between(content.at + offset - 1, rt_text_end(content));
    rt_take_line(&rest);
    return rest.at;
}

static rt_text part_of(rt_text content, size_t part, size_t parts)
{
    if (rt_starts_with(content, RT_NPY_MAGIC))
        return content;
    const rt_range bytes = rt_part_of(content.length, parts, part);
    return rt_text_between(line_from(content, bytes.first),
                           line_from(content, bytes.first + bytes.count));
}

rt_source rt_source_named(const char *path, const char *encoding)
{
    const bool is_standard_input = strcmp(path, "-") == 0;
    return (rt_source){is_standard_input ? "standard input" : path, is_standard_input,
                       encoding && *encoding ? encoding : NULL, .content = rt_text_of(""),
                       .part = rt_text_of("")};
}

rt_status rt_source_open(rt_source *source, const rt_context *context, size_t part, size_t parts)
{
    RT_TRY(load(source, context));
    RT_TRY(rt_is_gzip(source->content) ? unpack(source, context) : check_head(source, context));
    if (source->encoding && !rt_starts_with(source->content, RT_NPY_MAGIC) &&
        !rt_starts_with(source->content, RT_BOM))
        RT_TRY(recode(source));
    rt_take_prefix(&source->content, RT_BOM);
    source->part = part_of(source->content, part, parts);
    return refuse_nul(source, context, source->part);
}
