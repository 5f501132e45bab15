#include "tree/model/digest.h"

#include <nettle/base16.h>
#include <nettle/version.h>

_Static_assert(RT_FINGERPRINT_BYTES == 2 * SHA256_DIGEST_SIZE + 1, "the digits and a terminator");

rt_digest rt_digest_begin(void)
{
    rt_digest digest = {0};
    sha256_init(&digest.state);
    return digest;
}

void rt_digest_bytes(rt_digest *digest, const void *bytes, size_t count)
{
    sha256_update(&digest->state, digest->word_count * sizeof *digest->words,
                  (const uint8_t *)digest->words);
    digest->word_count = 0;
    sha256_update(&digest->state, count, bytes);
}

void rt_digest_text(rt_digest *digest, const char *text)
{
    rt_digest_integer(digest, strlen(text));
    rt_digest_bytes(digest, text, strlen(text));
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
    uint8_t hash[SHA256_DIGEST_SIZE];
    rt_digest_bytes(digest, "", 0);
#if NETTLE_VERSION_MAJOR >= 4
    sha256_digest(&digest->state, hash);
#else
    sha256_digest(&digest->state, sizeof hash, hash);
#endif
    base16_encode_update(hex, sizeof hash, hash);
    hex[2 * sizeof hash] = '\0';
}
