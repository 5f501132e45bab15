/* rt_descend_top in portable C. */
#include "tree/predict/cpu/cpu.h"
#include "tree/predict/cpu/tree_tops.h"

typedef int8_t bytes __attribute__((vector_size(16), may_alias));

RT_INLINE bytes spread(uint32_t word)
{
    typedef uint32_t words __attribute__((vector_size(sizeof(bytes))));
    return (bytes)(words){word, word, word, word};
}

RT_INLINE bytes if_above(bytes a, bytes b, bytes then, bytes otherwise)
{
    return otherwise ^ ((a > b) & (then ^ otherwise));
}

RT_INLINE bytes if_equal(bytes a, bytes b, bytes then, bytes otherwise)
{
    return otherwise ^ ((a == b) & (then ^ otherwise));
}

#define DESCENT rt_descend_top_portable
#define DESCENT_TARGET
#include "tree/predict/cpu/descent.h"
