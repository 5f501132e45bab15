/* Prints a hash of the bits of each of reprosum's operations, on terms that it makes from integers.
 * It needs only C11, so that any platform can be compared with sums.txt. It fails if instruction
 * sets or threads disagree. */
#include <inttypes.h>
#include <math.h>
#include <reprosum_matrix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TERMS = 300000, FEW = 3000, GROUPS = 37, SIDE = 48, DEPTH = 200 };

static double x_values[TERMS], y_values[TERMS], results[TERMS];
static unsigned char x_bytes[sizeof x_values], y_bytes[sizeof y_values];
static size_t group_of[TERMS];
static rs_array x, y;

static void must(rs_status status)
{
    if (status != RS_OK) {
        fprintf(stderr, "%s\n", rs_status_text(status));
        exit(2);
    }
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29;
}

/* Processors differ in the sign of a NaN that they make. */
static uint64_t mix_results(uint64_t hash, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &results[i], sizeof bits);
        hash = mix(hash, isnan(results[i]) ? UINT64_MAX : bits);
    }
    return hash;
}

static double random_term(uint64_t *state, int least, int most)
{
    const int64_t digits = (int64_t)(*state = mix(*state, 1)) / 2048;
    const int exponent = least + (int)((*state = mix(*state, 2)) % (uint64_t)(most - least + 1));
    const double step = ldexp(1, exponent / 2); /* so that only a product rounds */
    return (double)digits * 0x1p-52 * step * step;
}

/* The second half of x cancels the first, but for its last bits. */
static void make_terms(rs_type type, int least, int most)
{
    uint64_t state = 1;
    for (size_t i = 0; i < TERMS; i++) {
        x_values[i] = i < TERMS / 2 ? random_term(&state, least, most)
                                    : -x_values[i - TERMS / 2] * (1 + 0x1p-50);
        y_values[i] = random_term(&state, -3, 3);
        group_of[i] = (size_t)(state % GROUPS);
    }
    must(rs_convert(x_bytes, type, rs_doubles(x_values, TERMS)));
    must(rs_convert(y_bytes, type, rs_doubles(y_values, TERMS)));
    x = rs_array_of(type, x_bytes, TERMS);
    y = rs_array_of(type, y_bytes, TERMS);
}

static rs_array few(rs_array array)
{
    array.count = FEW;
    return array;
}

/* ---- The subjects ---- */

static uint64_t exact(rs_options o)
{
    uint64_t hash = 0;
    for (int operation = 0; operation < RS_OPERATION_COUNT; operation++)
        for (o.rounding = RS_NEAREST; o.rounding <= RS_TOWARD_ZERO; o.rounding++) {
            must(rs_reduce(results, (rs_operation)operation, o.rounding ? few(x) : x,
                           (rs_array[]){o.rounding ? few(y) : y}, &o));
            hash = mix_results(hash, 1);
        }
    return hash;
}

static uint64_t methods(rs_options o)
{
    uint64_t hash = 0;
    o.widen = true;
    for (o.method = RS_EXACT; rs_method_is_reproducible(o.method); o.method++) {
        must(rs_sum(&results[FEW], x, &o));
        must(rs_dot(&results[FEW + 1], x, y, &o));
        must(rs_norm(&results[FEW + 2], x, &o));
        must(rs_scan(results, few(x), &o));
        hash = mix_results(hash, FEW + 3);
    }
    return hash;
}

static uint64_t groups_and_windows(rs_options o)
{
    must(rs_grouped_sum(results, x, group_of, GROUPS, &o));
    must(rs_grouped(results + GROUPS, RS_VAR, x, NULL, group_of, GROUPS, &o));
    const uint64_t hash = mix_results(0, 2 * (size_t)GROUPS);
    must(rs_rolling(results, RS_STD, few(x), NULL, 50, &o));
    return mix_results(hash, FEW);
}

static bool multiply(void *user, double *c, const double *a, const double *b, size_t m, size_t n,
                     size_t k, size_t lda, size_t ldb)
{
    (void)user;
    for (size_t entry = 0; entry < m * n; entry++) {
        c[entry] = 0;
        for (size_t l = 0; l < k; l++)
            c[entry] += a[entry / n * lda + l] * b[entry % n * ldb + l];
    }
    return true;
}

static uint64_t products(rs_options o)
{
    const rs_blas blas = {.multiply = multiply, .is_serial = true};
    const rs_matrix a = rs_by_rows(x.type, x.data, SIDE, DEPTH);
    o.widen = true;
    must(rs_matmul(results, a, rs_by_rows(y.type, y.data, DEPTH, SIDE), &blas, &o));
    const uint64_t hash = mix_results(0, (size_t)SIDE * SIDE);
    must(rs_corr_matrix(results, a, &blas, &o));
    return mix_results(hash, (size_t)SIDE * SIDE);
}

static uint64_t saved(rs_options o)
{
    static rs_moments moments;
    static unsigned char bytes[RS_MOMENTS_BYTES];
    memset(&moments, 0, sizeof moments);
    must(rs_moments_add(&moments, x, &y, &o));
    const size_t count = rs_moments_save(bytes, &moments);
    must(rs_moments_load(&moments, bytes, count));
    must(rs_moments_value(results, &moments, RS_COV, &o));
    uint64_t hash = mix_results(0, 1);
    for (size_t i = 0; i < count; i++)
        hash = mix(hash, bytes[i]);
    return hash;
}

static uint64_t elementary(void)
{
    for (size_t i = 0; i < TERMS; i++)
        results[i] = i % 2 ? rs_exp((double)i / 100 - 750) : rs_log(fabs(x_values[i]));
    return mix_results(0, TERMS);
}

/* ---- Printing ---- */

static void print_subject(uint64_t (*subject)(rs_options))
{
    const uint64_t hash = subject((rs_options){.threads = 1, .isa = RS_ISA_PORTABLE});
    for (rs_isa isa = RS_ISA_PORTABLE; isa < RS_ISA_COUNT; isa++)
        if (rs_isa_available(isa) && subject((rs_options){.threads = 3, .isa = isa}) != hash) {
            fprintf(stderr, "3 threads of %s give other bits\n", rs_isa_name(isa));
            exit(1);
        }
    printf(" %016" PRIx64, hash);
}

int main(void)
{
    static const struct {
        rs_type type;
        int least, most; /* exponents */
    } cases[] = {{RS_DOUBLE, 0, 0},       {RS_DOUBLE, -60, 60},  {RS_DOUBLE, -1074, -1000},
                 {RS_DOUBLE, -1074, 990}, {RS_FLOAT, -20, 20},   {RS_FLOAT, -149, 100},
                 {RS_FLOAT16, -24, 2},    {RS_BFLOAT16, -30, 30}};
    puts("type exponents: exact methods groups-and-windows products saved exp-and-log");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        make_terms(cases[i].type, cases[i].least, cases[i].most);
        printf("%s %d..%d:", rs_type_name(cases[i].type), cases[i].least, cases[i].most);
        print_subject(exact);
        print_subject(methods);
        print_subject(groups_and_windows);
        print_subject(products);
        print_subject(saved);
        printf(" %016" PRIx64 "\n", elementary());
    }
    return 0;
}
