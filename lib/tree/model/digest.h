/* SHA-256 over integers, doubles and text, in the encoding of docs/numerics.md. */
#ifndef RT_TREE_MODEL_DIGEST_H
#define RT_TREE_MODEL_DIGEST_H

#include "tree/model/model.h"

#include <nettle/sha2.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are hashed as they lie in memory");

enum { RT_DIGEST_WORDS = 128 };

typedef struct rt_digest {
    struct sha256_ctx state;
    uint64_t words[RT_DIGEST_WORDS]; /* that wait to be hashed together */
    size_t word_count;
} rt_digest;

rt_digest rt_digest_begin(void);
void rt_digest_bytes(rt_digest *digest, const void *bytes, size_t count);

static inline void rt_digest_integer(rt_digest *digest, uint64_t value)
{
    if (digest->word_count < RT_DIGEST_WORDS)
        digest->words[digest->word_count++] = value;
    else
        rt_digest_bytes(digest, &value, sizeof value);
}

static inline void rt_digest_real(rt_digest *digest, double value)
{
    rt_digest_integer(digest, rs_bits_of(value));
}

void rt_digest_text(rt_digest *digest, const char *text);
void rt_digest_levels(rt_digest *digest, const rt_levels *levels); /* which may be NULL */
void rt_digest_level_set(rt_digest *digest, const rt_levels *levels, const uint64_t *set);
void rt_digest_tree(rt_digest *digest, const rt_tree *tree, const rt_model *model);
void rt_digest_end(char hex[RT_FINGERPRINT_BYTES], rt_digest *digest);

/* Fills in its hash. */
void rt_hash_score_split(rt_score_split *split, const rt_schema *schema);

#endif
