#include "tree/model/digest.h"

#include "tree/model/route_rule.h"

#include "reprosum/math/ieee.h"

_Static_assert(RT_FINGERPRINT_BYTES == SHA256_DIGEST_STRING_LENGTH, "64 digits and a terminator");

rt_digest rt_digest_begin(void)
{
    rt_digest digest;
    SHA256Init(&digest.state);
    return digest;
}

void rt_digest_integer(rt_digest *digest, uint64_t value)
{
    uint8_t bytes[sizeof value];
    for (size_t i = 0; i < sizeof value; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    SHA256Update(&digest->state, bytes, sizeof bytes);
}

void rt_digest_real(rt_digest *digest, double value)
{
    rt_digest_integer(digest, rs_bits_of(value));
}

void rt_digest_text(rt_digest *digest, const char *text)
{
    rt_digest_integer(digest, strlen(text));
    SHA256Update(&digest->state, (const uint8_t *)text, strlen(text));
}

static void digest_level(rt_digest *digest, const rt_levels *levels, size_t level)
{
    if (levels->values)
        rt_digest_real(digest, levels->values[level]);
    else
        rt_digest_text(digest, levels->names[level]);
}

void rt_digest_levels(rt_digest *digest, const rt_levels *levels)
{
    rt_digest_integer(digest, levels ? levels->count : 0);
    rt_digest_integer(digest, levels && levels->values);
    for (size_t level = 0; levels && level < levels->count; level++)
        digest_level(digest, levels, level);
}

void rt_digest_level_set(rt_digest *digest, const rt_levels *levels, const uint64_t *set)
{
    size_t count = 0;
    RT_FOR_EACH_LEVEL(level, set, levels->count)
        count++;
    rt_digest_integer(digest, count);
    rt_digest_integer(digest, levels->values != NULL);
    RT_FOR_EACH_LEVEL(level, set, levels->count)
        digest_level(digest, levels, level);
}

void rt_digest_end(char hex[RT_FINGERPRINT_BYTES], rt_digest *digest)
{
    SHA256End(&digest->state, hex);
}
