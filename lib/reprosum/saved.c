/* Accumulators as portable bytes ("Saved sums" in docs/formats.md).
 *
 * A state has one encoding. So loading reads the fields, checks their ranges, saves them again and
 * compares the bytes, which checks the header, the length and the checksum too. */
#include "reprosum/math/digits.h"
#include "reprosum/methods/binned_rule.h"

enum { VERSION = 1, TAG_BYTES = 6, HIGHEST_DIGIT = 134 /* 2^63 products stay below this one */ };

typedef struct writer {
    uint8_t *bytes;
    size_t count;
} writer;

static void put(writer *w, uint64_t value, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        w->bytes[w->count++] = (uint8_t)(value >> 8 * i);
}

static writer put_tag(void *bytes, char kind)
{
    memcpy(bytes, (const char[TAG_BYTES]){'R', 'S', 'U', 'M', VERSION, kind}, TAG_BYTES);
    return (writer){bytes, TAG_BYTES};
}

static void put_counts(writer *w, int64_t terms, int64_t seen)
{
    put(w, (uint64_t)seen, 1);
    put(w, (uint64_t)terms, 8);
}

static writer put_header(void *bytes, char kind, int64_t terms, int64_t seen)
{
    writer w = put_tag(bytes, kind);
    put_counts(&w, terms, seen);
    return w;
}

/* 64-bit FNV-1a. Each step is a bijection, so any change within one byte changes it. */
static size_t put_checksum(writer *w)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < w->count; i++)
        hash = (hash ^ w->bytes[i]) * UINT64_C(0x100000001B3);
    put(w, hash, 8);
    return w->count;
}

typedef struct reader {
    const uint8_t *bytes;
    size_t count, at;
} reader;

/* Past the end, it reads zeros. */
static uint64_t get(reader *r, size_t bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; i++, r->at++)
        value |= r->at < r->count ? (uint64_t)r->bytes[r->at] << 8 * i : 0;
    return value;
}

static bool get_counts(reader *r, int64_t *terms, int64_t *seen)
{
    *seen = (int64_t)get(r, 1);
    *terms = (int64_t)get(r, 8);
    return *seen >> RS_TERM_KINDS == 0 && *terms >= 0 && (*terms > 0 || *seen == 0);
}

static bool is_encoding(const reader *r, const uint8_t *expected, size_t count)
{
    return r->count == count && memcmp(r->bytes, expected, count) == 0;
}

/* Among terms that are not finite, what was kept of the others may depend on their order. So it is
 * not saved. */

static void put_digits(writer *w, const rs_exact *sum)
{
    rs_exact carried = {0};
    if (!(rs_exact_kinds(sum) & RS_SAW_NOT_FINITE))
        rs_exact_merge(&carried, sum);
    const rs_window window = rs_exact_window(&carried);
    put(w, (uint64_t)window.first, 1);
    put(w, (uint64_t)(window.end - window.first), 1);
    for (int d = window.first; d < window.end; d++)
        put(w, (uint64_t)carried.digits[d], 4);
}

/* Into an empty sum. */
static bool get_digits(reader *r, rs_exact *sum, int64_t terms, int64_t seen)
{
    const size_t first = get(r, 1), digits = get(r, 1);
    if (first + digits > HIGHEST_DIGIT + 1 || (digits && !terms))
        return false;
    rs_exact_note(sum, terms, (unsigned)seen);
    for (size_t d = first; d < first + digits; d++)
        sum->digits[d] = (int32_t)get(r, 4);
    return true;
}

size_t rs_exact_save(void *bytes, const rs_exact *sum)
{
    writer w = put_header(bytes, 'E', sum->terms, rs_exact_kinds(sum));
    put_digits(&w, sum);
    return put_checksum(&w);
}

rs_status rs_exact_load(rs_exact *sum, const void *bytes, size_t count)
{
    reader r = {bytes, count, TAG_BYTES};
    int64_t terms = 0, seen = 0;
    rs_exact loaded = {0};
    uint8_t again[RS_STATE_BYTES];
    if (!get_counts(&r, &terms, &seen) || !get_digits(&r, &loaded, terms, seen) ||
        !is_encoding(&r, again, rs_exact_save(again, &loaded)))
        return RS_ERROR_CORRUPT;
    *sum = loaded;
    return RS_OK;
}

size_t rs_moments_save(void *bytes, const rs_moments *m)
{
    const rs_exact *totals[] = {&m->x, &m->y, &m->xx, &m->yy, &m->xy};
    writer w = put_tag(bytes, 'M');
    for (size_t t = 0; t < sizeof *m / sizeof m->x; t++) {
        put_counts(&w, totals[t]->terms, rs_exact_kinds(totals[t]));
        put_digits(&w, totals[t]);
    }
    return put_checksum(&w);
}

rs_status rs_moments_load(rs_moments *moments, const void *bytes, size_t count)
{
    reader r = {bytes, count, TAG_BYTES};
    rs_moments m = {0};
    rs_exact *totals[] = {&m.x, &m.y, &m.xx, &m.yy, &m.xy};
    for (size_t t = 0; t < sizeof m / sizeof m.x; t++) {
        int64_t terms = 0, seen = 0;
        if (!get_counts(&r, &terms, &seen) || !get_digits(&r, totals[t], terms, seen))
            return RS_ERROR_CORRUPT;
    }
    uint8_t again[RS_MOMENTS_BYTES];
    if (m.xx.terms != m.x.terms || m.y.terms > m.x.terms || m.yy.terms != m.y.terms ||
        m.xy.terms != m.y.terms || !is_encoding(&r, again, rs_moments_save(again, &m)))
        return RS_ERROR_CORRUPT;
    *moments = m;
    return RS_OK;
}

size_t rs_binned_save(void *bytes, const rs_binned *sum)
{
    const bool finite = !(sum->seen & RS_SAW_NOT_FINITE);
    writer w = put_header(bytes, 'B', sum->terms, sum->seen);
    put(&w, (uint64_t)sum->folds, 1);
    put(&w, (uint64_t)(finite ? sum->top_bin : sum->folds - 1), 1);
    for (int word = 0; word < 2 * sum->folds; word++)
        put(&w, finite ? sum->totals[word / 2][word % 2] : 0, 8);
    return put_checksum(&w);
}

rs_status rs_binned_load(rs_binned *sum, const void *bytes, size_t count)
{
    reader r = {bytes, count, TAG_BYTES};
    rs_binned loaded = {0};
    const bool valid = get_counts(&r, &loaded.terms, &loaded.seen);
    loaded.folds = (int32_t)get(&r, 1);
    loaded.top_bin = (int32_t)get(&r, 1);
    if (!valid || !rs_has_folds(loaded.folds) || loaded.top_bin < loaded.folds - 1 ||
        loaded.top_bin > RS_HIGHEST_BIN)
        return RS_ERROR_CORRUPT;
    const rs_int128 limit = (rs_int128)loaded.terms << (RS_BIN_BITS - 1);
    for (int fold = 0; fold < loaded.folds; fold++) {
        loaded.totals[fold][0] = get(&r, 8);
        loaded.totals[fold][1] = get(&r, 8);
        if (rs_bin_total(&loaded, fold) > limit || rs_bin_total(&loaded, fold) < -limit)
            return RS_ERROR_CORRUPT;
    }

    uint8_t again[RS_STATE_BYTES];
    if (!is_encoding(&r, again, rs_binned_save(again, &loaded)))
        return RS_ERROR_CORRUPT;
    *sum = loaded;
    return RS_OK;
}

size_t rs_gridded_save(void *bytes, const rs_gridded *sum)
{
    writer w = put_header(bytes, 'G', sum->terms, sum->seen);
    put(&w, (uint64_t)sum->grid.exponent, 2);
    put(&w, (uint64_t)sum->grid.bits, 1);
    put(&w, (uint64_t)sum->positive, 8);
    put(&w, (uint64_t)sum->negative, 8);
    return put_checksum(&w);
}

rs_status rs_gridded_load(rs_gridded *sum, const void *bytes, size_t count)
{
    reader r = {bytes, count, TAG_BYTES};
    rs_gridded loaded = {0}, empty;
    const bool valid = get_counts(&r, &loaded.terms, &loaded.seen);
    loaded.grid.exponent = (int16_t)get(&r, 2);
    loaded.grid.bits = (int)get(&r, 1);
    loaded.positive = (int64_t)get(&r, 8);
    loaded.negative = (int64_t)get(&r, 8);
    if (!valid || rs_gridded_init(&empty, loaded.grid) != RS_OK)
        return RS_ERROR_CORRUPT;

    const uint64_t limit = (uint64_t)(loaded.terms > 0) << loaded.grid.bits;
    uint8_t again[RS_STATE_BYTES];
    if ((uint64_t)loaded.positive > limit || (uint64_t)loaded.negative > limit ||
        !is_encoding(&r, again, rs_gridded_save(again, &loaded)))
        return RS_ERROR_CORRUPT;
    *sum = loaded;
    return RS_OK;
}
