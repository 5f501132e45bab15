/* What the three accumulators share: streaming, merging, saving and loading. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Holds the one that `method` names. */
typedef struct accumulator {
    rs_method method;
    rs_exact exact;
    rs_binned binned;
    rs_gridded gridded;
} accumulator;

typedef struct saved {
    size_t count;
    unsigned char bytes[RS_STATE_BYTES + 1];
} saved;

static accumulator empty(rs_method method, int folds, rs_grid grid)
{
    accumulator a;
    memset(&a, 0, sizeof a);
    a.method = method;
    assert_done(rs_binned_init(&a.binned, folds));
    assert_done(rs_gridded_init(&a.gridded, grid));
    return a;
}

static void add(accumulator *a, rs_array x, const rs_options *options)
{
    if (a->method == RS_EXACT)
        assert_done(rs_exact_add(&a->exact, x, options));
    else if (a->method == RS_BINNED)
        assert_done(rs_binned_add(&a->binned, x, options));
    else
        assert_done(rs_gridded_add(&a->gridded, x, options));
}

static void merge(accumulator *a, const accumulator *other)
{
    rs_exact_merge(&a->exact, &other->exact);
    assert_done(rs_binned_merge(&a->binned, &other->binned));
    assert_done(rs_gridded_merge(&a->gridded, &other->gridded));
}

static double value_of(const accumulator *a, rs_type type, rs_rounding rounding)
{
    if (a->method == RS_EXACT)
        return rs_exact_value(&a->exact, type, rounding);
    return a->method == RS_BINNED ? rs_binned_value(&a->binned, type)
                                  : rs_gridded_value(&a->gridded, type);
}

static saved save(const accumulator *a)
{
    saved s;
    memset(&s, 0xA5, sizeof s);
    if (a->method == RS_EXACT)
        s.count = rs_exact_save(s.bytes, &a->exact);
    else
        s.count = a->method == RS_BINNED ? rs_binned_save(s.bytes, &a->binned)
                                         : rs_gridded_save(s.bytes, &a->gridded);
    assert_that(s.count <= RS_STATE_BYTES && s.bytes[s.count] == 0xA5);
    return s;
}

static rs_status load(accumulator *a, const void *bytes, size_t count)
{
    if (a->method == RS_EXACT)
        return rs_exact_load(&a->exact, bytes, count);
    return a->method == RS_BINNED ? rs_binned_load(&a->binned, bytes, count)
                                  : rs_gridded_load(&a->gridded, bytes, count);
}

static void assert_saves_as(const accumulator *a, const saved *expected)
{
    const saved got = save(a);
    assert_that(got.count == expected->count && !memcmp(got.bytes, expected->bytes, got.count));
}

static accumulator empty_for(problem p, const rs_options *options)
{
    rs_grid grid = {0, RS_MAX_GRID_BITS};
    if (options->method == RS_GRID)
        assert_done(rs_grid_for(&grid, laid_out(p.x, p.count, p.type), options));
    return empty(options->method, options->folds, grid);
}

static void add_piece(accumulator *a, problem p, size_t first, size_t end)
{
    add(a, laid_out(p.x + first, end - first, p.type), executed_anyhow(*RS_OPTIONS(.threads = 0)));
}

static void assert_any_division_gives_the_same_bytes(rs_method method)
{
    for_each_trial(700) {
        const size_t count = one_in(200) ? PARALLEL_TERMS : random_length(5 * BLOCK);
        const problem p = random_problem(RS_SUM, count), mixed = one_in(2) ? shuffled(p) : p;
        const rs_options options = random_options(method, p.type, count);
        const accumulator none = empty_for(p, &options);
        const double expected = model_result(p, &options);
        const rs_type type = working_type(p, &options);

        accumulator whole = none, in_turn = none;
        add_piece(&whole, p, 0, count);
        assert_same_bits(value_of(&whole, type, options.rounding), expected);
        const saved bytes = save(&whole);

        const size_t parts = 1 + random_below(9), *ends = random_boundaries(count, parts);
        accumulator *sums = ARRAY(accumulator, parts);
        for (size_t i = 0; i < parts; i++) {
            sums[i] = none;
            add_piece(&sums[i], mixed, ends[i], ends[i + 1]);
            add_piece(&in_turn, mixed, ends[i], ends[i + 1]);
            const saved midway = save(&in_turn);
            if (one_in(2)) {
                in_turn = empty(method, 0, (rs_grid){0, RS_MIN_GRID_BITS});
                assert_done(load(&in_turn, midway.bytes, midway.count));
            }
        }
        shuffle(sums, parts, sizeof *sums);
        for (size_t left = parts - 1; left > 0; left--)
            merge(&sums[random_below(left)], &sums[left]);
        assert_saves_as(&in_turn, &bytes);
        assert_saves_as(&sums[0], &bytes);
        assert_same_bits(value_of(&in_turn, type, options.rounding), expected);
        assert_same_bits(value_of(&sums[0], type, options.rounding), expected);
    }
}

Test(accumulators, any_division_gives_the_same_exact_bytes)
{
    assert_any_division_gives_the_same_bytes(RS_EXACT);
}

Test(accumulators, any_division_gives_the_same_binned_bytes)
{
    assert_any_division_gives_the_same_bytes(RS_BINNED);
}

Test(accumulators, any_division_gives_the_same_gridded_bytes)
{
    assert_any_division_gives_the_same_bytes(RS_GRID);
}

Test(accumulators, merging_one_with_itself_doubles_it_up_to_2_to_the_62_terms)
{
    for (rs_method method = RS_EXACT; method <= RS_BINNED; method++) {
        for_each_trial(200) {
            const double term = random_in_binades(1, 1900);
            accumulator a = empty(method, 0, (rs_grid){0, RS_MAX_GRID_BITS});
            add(&a, rs_doubles(&term, 1), NULL);
            for (int doublings = 0; doublings < 62; doublings++)
                merge(&a, &a);
            const saved bytes = save(&a);
            assert_done(load(&a, bytes.bytes, bytes.count));
            assert_same_bits(value_of(&a, RS_DOUBLE, RS_NEAREST), 0x1p62 * term);
        }
    }
}

static void assert_takes_over_2_to_the_31_terms(rs_method method)
{
    const size_t count = ((size_t)1 << 31) + 3;
    const double term = 0x1.fffffffffffffp+13, rounded = method == RS_GRID ? 0x1p14 : term;
    accumulator a = empty(method, 0, (rs_grid){-16, RS_MAX_GRID_BITS});
    add(&a, (rs_array){&term, count, 0, RS_DOUBLE}, NULL);
    assert_that((size_t)(a.exact.terms + a.binned.terms + a.gridded.terms) == count);
    assert_same_bits(value_of(&a, RS_DOUBLE, RS_NEAREST), (double)count * rounded);
}

Test(accumulators, take_over_2_to_the_31_terms)
{
    long_case();
    for (rs_method method = RS_EXACT; method <= RS_GRID; method++)
        assert_takes_over_2_to_the_31_terms(method);
}

/* From an array of just that length, so that a sanitizer sees any read beyond it. */
static void assert_refused(accumulator *a, const saved *s, size_t count)
{
    unsigned char *copy = malloc(count ? count : 1);
    assert_that(copy);
    const rs_status status = load(a, memcpy(copy, s->bytes, count), count);
    free(copy);
    assert_status(status, RS_ERROR_CORRUPT);
}

Test(accumulators, refuse_bytes_that_are_cut_short_or_changed_or_of_another_kind)
{
    for (rs_method method = RS_EXACT; method <= RS_GRID; method++) {
        for_each_trial(4) {
            const problem p = random_problem(RS_SUM, random_length(100));
            const rs_options options = random_options(method, p.type, p.count);
            accumulator a = empty_for(p, &options);
            add_piece(&a, p, 0, p.count);
            const saved good = save(&a);

            for (size_t count = 0; count <= good.count + 1; count++)
                if (count != good.count)
                    assert_refused(&a, &good, count);
            for (size_t place = 0; place < good.count; place++) {
                saved bad = good;
                while (++bad.bytes[place] != good.bytes[place])
                    assert_refused(&a, &bad, good.count);
            }
            for (a.method = RS_EXACT; a.method <= RS_GRID; a.method++)
                if (a.method != method)
                    assert_refused(&a, &good, good.count);
            a.method = method;
            assert_saves_as(&a, &good);
        }
    }
}

/* Rewrites the last 8 bytes as the FNV-1a hash of the others. */
static void reseal(saved *s)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t i = 0; i < s->count - 8; i++)
        hash = (hash ^ s->bytes[i]) * 0x100000001B3;
    for (size_t i = 0; i < 8; i++)
        s->bytes[s->count - 8 + i] = (unsigned char)(hash >> 8 * i);
}

/* A faulty writer can put a good checksum on any fields. What loads must then be a usable state. */
Test(accumulators, load_only_well_formed_states_whatever_the_checksum)
{
    size_t accepted = 0, refused = 0;
    for_each_trial(20000) {
        const problem p = random_problem(RS_SUM, random_length(4));
        const rs_options options =
            random_options((rs_method)random_below(RS_GRID + 1), p.type, p.count);
        accumulator a = empty_for(p, &options);
        add_piece(&a, p, 0, p.count);
        saved s = save(&a);
        const size_t place = random_length(s.count - 9);
        s.bytes[place] = (unsigned char)random_bits();
        reseal(&s);
        if (load(&a, s.bytes, s.count) != RS_OK) {
            refused++;
            continue;
        }
        accepted++;
        accumulator merged = empty(a.method, a.binned.folds, a.gridded.grid);
        merge(&merged, &a);
        assert_saves_as(&merged, &s);
        assert_same_bits(value_of(&merged, p.type, RS_NEAREST), value_of(&a, p.type, RS_NEAREST));
    }
    assert_that(accepted > 0 && refused > 0);
}

Test(accumulators, the_widest_exact_sum_fits_its_digits_and_its_bytes)
{
    const rs_array x = rs_doubles(DOUBLES(DBL_MAX, DBL_TRUE_MIN));
    const rs_array opposite = rs_doubles(DOUBLES(-DBL_MAX, DBL_TRUE_MIN));
    accumulator up = empty(RS_EXACT, 0, (rs_grid){0, RS_MAX_GRID_BITS}), down = up;
    assert_done(rs_exact_add_products(&up.exact, x, x, NULL));
    assert_done(rs_exact_add_products(&down.exact, x, opposite, NULL));
    for (int doublings = 0; doublings < 60; doublings++) {
        merge(&up, &up);
        merge(&down, &down);
    }
    const saved above = save(&up), below = save(&down);
    assert_done(load(&up, above.bytes, above.count));
    assert_done(load(&down, below.bytes, below.count));
    assert_same_bits(value_of(&down, RS_DOUBLE, RS_NEAREST), -INFINITY);
    merge(&up, &down);
    assert_same_bits(value_of(&up, RS_DOUBLE, RS_NEAREST), 0.0);
    assert_same_bits(value_of(&up, RS_DOUBLE, RS_UPWARD), DBL_TRUE_MIN);
}

/* People keep these in files, so they must never change. */
Test(accumulators, save_and_load_pinned_bytes)
{
    static const char *const pinned[] = {
        [RS_EXACT] = "5253554d014518040000000000000043020010004019fcffff7ce1535ff5762a61",
        [RS_BINNED] =
            ("5253554d0142180400000000000000031bf0ffffffffffffffffffffffffffffff0040000065"
             "00000000000000000000000000000000000000000000000000000099b6469f3a2b40d5"),
        [RS_GRID] =
            "5253554d0147180400000000000000ecff3501001800000000000000843e000000000f64699930540e88"};
    for (rs_method method = RS_EXACT; method <= RS_GRID; method++) {
        accumulator added = empty(method, 0, (rs_grid){-20, 53});
        accumulator loaded = empty(method, RS_MAX_FOLDS, (rs_grid){0, RS_MIN_GRID_BITS});
        add(&added, rs_doubles(DOUBLES(1.5, -1000.25, 0x1p-20, -0.0)), NULL);
        const saved s = save(&added);
        char text[2 * RS_STATE_BYTES + 1] = "";
        for (size_t i = 0; i < s.count; i++)
            snprintf(text + 2 * i, 3, "%02x", s.bytes[i]);
        cr_assert_str_eq(text, pinned[method]);
        assert_done(load(&loaded, s.bytes, s.count));
        assert_same_bits(value_of(&loaded, RS_DOUBLE, RS_NEAREST), -998.75 + 0x1p-20);
    }
}
