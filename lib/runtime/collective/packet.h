/* Objects and texts, end to end, for sending to other ranks. */
#ifndef RT_RUNTIME_COLLECTIVE_PACKET_H
#define RT_RUNTIME_COLLECTIVE_PACKET_H

#include "runtime/collective/collective.h"

/* It starts as all zeros. A failure to grow is remembered, and reported by rt_packet_gather. */
typedef struct rt_packet {
    rt_arena arena;
    char *bytes;
    size_t length, taken;
} rt_packet;

#define RT_SCOPED_PACKET __attribute__((cleanup(rt_packet_release))) rt_packet
void rt_packet_release(rt_packet *packet);

void rt_packet_put(rt_packet *packet, const void *object, size_t bytes);
void rt_packet_put_text(rt_packet *packet, const char *text);

/* Replaces the contents by those of every rank's packet, in rank order. */
RT_CHECKED rt_status rt_packet_gather(rt_packet *packet, const rt_context *context);

static inline bool rt_packet_has_more(const rt_packet *packet)
{
    return packet->taken < packet->length;
}

/* Both take from the front what was put there. A text lasts as long as the packet. */
void rt_packet_take(void *object, rt_packet *packet, size_t bytes);
const char *rt_packet_take_text(rt_packet *packet);

#endif
