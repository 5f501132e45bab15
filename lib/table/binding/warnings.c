/* Keeping what is said about the data short, however many columns, files and ranks have a say. */
#include "table/binding/binding.h"

#include "table/text/number.h"

enum { MOST_REMARKS = 10 };
#define ENOUGH "further remarks on the data are left out"

void rt_remark(rt_binding *binding, rt_severity severity, const char *format, ...)
{
    char text[RT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    rt_compose(text, sizeof text, format, arguments);
    va_end(arguments);
    if (binding->remarks++ == MOST_REMARKS)
        rt_say(binding->context, RT_WARNING, ENOUGH);
    if (binding->remarks <= MOST_REMARKS)
        rt_say(binding->context, severity, "%s", text);
}

rt_status rt_refuse_or_warn(rt_binding *binding, const char *format, ...)
{
    char text[RT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    rt_compose(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!binding->options.as_is)
        return RT_FAIL(RT_ERROR_DATA, "%s, or give {as_is} to read it so", text);
    rt_remark(binding, RT_WARNING, "%s", text);
    return RT_OK;
}

rt_status rt_cite(rt_phrase *cell, const rt_binding *binding, const rt_column *column, size_t row)
{
    const rt_context *context = binding->context;
    size_t holder = row == SIZE_MAX ? rt_ranks(context) : rt_rank(context);
    RT_TRY(rt_all_reduce_size(context, &holder, RT_MIN_INT64));
    *cell = (rt_phrase){""};
    if (holder == rt_rank(context)) {
        const double value = rt_cell_at(column, row);
        *cell = rt_phrase_of("%.320s: %s", rt_name_cell(binding->table, column, row).text,
                             column->levels ? rt_quote(column->levels[(size_t)value]).text
                                            : rt_spell_number(value).text);
    }
    return holder < rt_ranks(context) ? rt_broadcast(context, holder, cell, sizeof *cell) : RT_OK;
}

/* ---- Among ranks ---- */

typedef struct heading {
    size_t rank, severity;
} heading;

typedef struct remark {
    heading heading;
    const char *text;
} remark;

static void keep(void *binding_, rt_severity severity, const char *text)
{
    rt_binding *binding = binding_;
    const heading h = {rt_rank(binding->context), severity};
    rt_packet_put(&binding->kept_remarks, &h, sizeof h);
    rt_packet_put_text(&binding->kept_remarks, text);
}

rt_context rt_keeping_remarks(rt_binding *binding, const rt_context *context)
{
    rt_context keeping = *context;
    if (rt_ranks(context) > 1) {
        keeping.execution.on_message = keep;
        keeping.execution.user = binding;
        keeping.every_rank_speaks = true;
    }
    return keeping;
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
            is_new =
                next.heading.rank == told[i].heading.rank || strcmp(next.text, told[i].text) != 0;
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

rt_status rt_tell_remarks(rt_binding *binding, const rt_context *context, rt_status status)
{
    RT_SCOPED_PACKET kept = binding->kept_remarks;
    if (status == RT_OK)
        status = rt_packet_gather(&kept, context);
    const bool is_whole = !kept.arena.refused_bytes;
    const rt_status told = is_whole && rt_rank(context) == 0 ? tell(&kept, context) : RT_OK;
    return status != RT_OK ? status : told;
}
