#include "runtime/collective/packet.h"

#include <string.h>

void rt_packet_release(rt_packet *packet)
{
    rt_arena_release(&packet->arena);
}

void rt_packet_put(rt_packet *packet, const void *object, size_t bytes)
{
    if (RT_RESERVE(&packet->arena, packet->bytes, packet->length + bytes) != RT_OK)
        return;
    memcpy(packet->bytes + packet->length, object, bytes);
    packet->length += bytes;
}

void rt_packet_put_text(rt_packet *packet, const char *text)
{
    rt_packet_put(packet, text, strlen(text) + 1);
}

rt_status rt_packet_gather(rt_packet *packet, const rt_context *context)
{
    RT_TRY(rt_arena_status(&packet->arena));
    void *all = NULL;
    size_t bytes = 0;
    RT_TRY(rt_all_gather(&all, &bytes, &packet->arena, context, packet->bytes, packet->length));
    rt_arena_free(&packet->arena, packet->bytes);
    *packet = (rt_packet){packet->arena, all, bytes, 0};
    return RT_OK;
}

void rt_packet_take(void *object, rt_packet *packet, size_t bytes)
{
    memcpy(object, packet->bytes + packet->taken, bytes);
    packet->taken += bytes;
}

const char *rt_packet_take_text(rt_packet *packet)
{
    const char *text = packet->bytes + packet->taken;
    packet->taken += strlen(text) + 1;
    return text;
}
