/* Numbering the keys of groups. */
#include "loops.h"

#include <stdlib.h>

void py_mark_keys(bool *present, const size_t *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        present[keys[i]] = true;
}

/* Open addressing, and at most half full. */
typedef struct slot {
    uint64_t key;
    size_t after_code; /* 0 if it is free */
} slot;

typedef struct table {
    slot *slots;
    int bits;
} table;

enum { FIRST_BITS = 10, LOOKAHEAD = 16 };

static size_t home_of(table t, uint64_t key)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15), mixed = (key ^ key >> 32) * odd;
    return (size_t)((mixed ^ mixed >> 32) * odd >> (64 - t.bits));
}

static slot *find(table t, uint64_t key)
{
    size_t place = home_of(t, key);
    while (t.slots[place].after_code && t.slots[place].key != key)
        place = (place + 1) & (((size_t)1 << t.bits) - 1);
    return &t.slots[place];
}

static bool grow(table *t, const uint64_t *distinct, size_t count)
{
    free(t->slots);
    t->bits += 2;
    t->slots = calloc((size_t)1 << t->bits, sizeof *t->slots);
    for (size_t code = 0; t->slots && code < count; code++)
        *find(*t, distinct[code]) = (slot){distinct[code], code + 1};
    return t->slots != NULL;
}

ptrdiff_t py_number_keys(size_t *codes, uint64_t *distinct, const uint64_t *keys, size_t count)
{
    table t = {NULL, FIRST_BITS};
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if ((!t.slots || found >> (t.bits - 1)) && !grow(&t, distinct, found))
            return -1;
        if (i + LOOKAHEAD < count)
            __builtin_prefetch(&t.slots[home_of(t, keys[i + LOOKAHEAD])]);
        slot *own = find(t, keys[i]);
        if (!own->after_code) {
            distinct[found++] = keys[i];
            *own = (slot){keys[i], found};
        }
        codes[i] = own->after_code - 1;
    }
    free(t.slots);
    return (ptrdiff_t)found;
}
