/* Keeping what is said about the data short, however many columns, files and ranks have a say. */
#include "table/read/reader.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_REMARKS = 10 };
#define ENOUGH "further remarks on the data are left out"

bool rt_may_remark(rt_reader *reader)
{
    if (reader->remarks.count++ == MOST_REMARKS)
        rt_say(reader->context, RT_WARNING, ENOUGH);
    return reader->remarks.count <= MOST_REMARKS;
}

rt_status rt_doubt(rt_reader *reader, const char *format, ...)
{
    char text[RT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    rt_compose(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!reader->options.as_is)
        return RT_FAIL(RT_ERROR_DATA, "%s, or give {as_is} to read it so", text);
    if (rt_may_remark(reader))
        rt_say(reader->context, RT_WARNING, "%s", text);
    return RT_OK;
}

void rt_begin_topic(rt_reader *reader)
{
    reader->remarks.topic = ++reader->remarks.topics;
}

void rt_end_topic(rt_reader *reader)
{
    reader->remarks.topic = 0;
}

typedef struct heading {
    size_t rank, topic, severity;
} heading;

typedef struct remark {
    heading heading;
    const char *text;
} remark;

static void keep(void *reader_, rt_severity severity, const char *text)
{
    rt_reader *reader = reader_;
    const heading h = {rt_rank(reader->context), reader->remarks.topic, severity};
    rt_packet_put(&reader->remarks.kept, &h, sizeof h);
    rt_packet_put_text(&reader->remarks.kept, text);
}

rt_context rt_keeping_remarks(rt_reader *reader, const rt_context *context)
{
    rt_context keeping = *context;
    if (rt_ranks(context) > 1) {
        keeping.execution.on_message = keep;
        keeping.execution.user = reader;
        keeping.every_rank_speaks = true;
    }
    return keeping;
}

static bool repeats(const remark *later, const remark *earlier)
{
    return later->heading.rank != earlier->heading.rank &&
           ((later->heading.topic && later->heading.topic == earlier->heading.topic) ||
            !strcmp(later->text, earlier->text));
}

/* All of rank 0's, and then a few of each severity that are new. */
static rt_status tell(rt_packet *kept, const rt_context *context)
{
    RT_SCOPED rt_arena scratch = {0};
    remark *told = NULL;
    size_t count = 0, from_others[RT_WARNING + 1] = {0};
    while (rt_packet_has_more(kept)) {
        remark next;
        rt_packet_take(&next.heading, kept, sizeof next.heading);
        next.text = rt_packet_take_text(kept);
        bool is_new = true;
        for (size_t i = 0; next.heading.rank && is_new && i < count; i++)
            is_new = !repeats(&next, &told[i]);
        const rt_severity severity = (rt_severity)next.heading.severity;
        const size_t place = is_new && next.heading.rank ? from_others[severity]++ : 0;
        if (place == MOST_REMARKS)
            rt_say(context, severity, ENOUGH);
        if (!is_new || place >= MOST_REMARKS)
            continue;
        rt_say(context, severity, "%s", next.text);
        RT_TRY(RT_RESERVE(&scratch, told, count + 1));
        told[count++] = next;
    }
    return RT_OK;
}

rt_status rt_tell_remarks(rt_reader *reader, const rt_context *context, rt_status status)
{
    RT_SCOPED_PACKET kept = reader->remarks.kept;
    if (status == RT_OK)
        status = rt_packet_gather(&kept, context);
    const bool is_whole = !kept.arena.refused_bytes;
    const rt_status told = is_whole && rt_rank(context) == 0 ? tell(&kept, context) : RT_OK;
    return status != RT_OK ? status : told;
}
