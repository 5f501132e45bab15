#include "runtime/collective/agree.h"

#include "runtime/collective/packet.h"

#include <stdio.h>
#include <string.h>

rt_status rt_agree_on_bytes(const rt_context *context, const void *mine, size_t bytes,
                            const char *complaint)
{
    RT_SCOPED rt_arena scratch = {0};
    char *all = rt_arena_array(&scratch, rt_ranks(context), bytes);
    RT_TRY(rt_arena_status(&scratch));
    RT_TRY(rt_all_gather_equal(all, context, mine, bytes));
    for (size_t rank = 1; rank < rt_ranks(context); rank++)
        if (memcmp(all, all + rank * bytes, bytes) != 0)
            return RT_FAIL(RT_ERROR_ARGUMENT, "ranks 0 and %zu differ in %s", rank, complaint);
    return RT_OK;
}

static const char *value_of(rt_fact fact)
{
    return fact.value ? fact.value : "nothing";
}

/* Leaves `difference` empty if the facts are those in the packet. */
static void compare(char difference[RT_MESSAGE_BYTES], rt_packet *first, const rt_fact *facts,
                    size_t count)
{
    for (size_t i = 0; !*difference && (i < count || rt_packet_has_more(first)); i++) {
        rt_fact theirs = {0};
        if (rt_packet_has_more(first)) {
            theirs.name = rt_packet_take_text(first);
            theirs.value = rt_packet_take_text(first);
        }
        const rt_fact ours = i < count ? facts[i] : (rt_fact){theirs.name, NULL};
        if (strcmp(value_of(theirs), value_of(ours)) != 0)
            snprintf(difference, RT_MESSAGE_BYTES, "%.100s (%.300s against %.300s)", ours.name,
                     value_of(theirs), value_of(ours));
    }
}

rt_status rt_agree_on_facts(const rt_context *context, const rt_fact *facts, size_t count)
{
    if (rt_ranks(context) == 1)
        return RT_OK;
    RT_SCOPED_PACKET first = {0};
    for (size_t i = 0; rt_rank(context) == 0 && i < count; i++) {
        rt_packet_put_text(&first, facts[i].name);
        rt_packet_put_text(&first, value_of(facts[i]));
    }
    RT_TRY(rt_packet_gather(&first, context));

    char difference[RT_MESSAGE_BYTES] = "";
    compare(difference, &first, facts, count);
    size_t dissenter = *difference ? rt_rank(context) : rt_ranks(context);
    RT_TRY(rt_all_reduce_size(context, &dissenter, RT_MIN_INT64));
    if (dissenter == rt_ranks(context))
        return RT_OK;
    RT_TRY(rt_broadcast(context, dissenter, difference, sizeof difference));
    return RT_FAIL(RT_ERROR_ARGUMENT, "ranks 0 and %zu differ in %s; give all the same", dissenter,
                   difference);
}
