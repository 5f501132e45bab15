#include "tree/digest.h"

#include "reprosum/ieee.h"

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

void rt_digest_end(char hex[RT_FINGERPRINT_BYTES], rt_digest *digest)
{
    SHA256End(&digest->state, hex);
}
