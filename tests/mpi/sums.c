/* usage: mpirun mpi_sums SEED
 * Compares reprosum over MPI with one process, and prints nothing unless something is wrong. Every
 * rank makes all of the terms, and keeps a part. */
#include "reprosum/math/ieee.h"

#include <math.h>
#include <reprosum_mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { TERMS = 3000, MOST_RANKS = 7, LONG_ARRAY = 300000 };

static int rank, ranks;
static uint64_t state;

static void require(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    printf("rank %d, line %d: %s\n", rank, line, condition);
    MPI_Abort(MPI_COMM_WORLD, 1);
}
#define REQUIRE(condition) require(condition, #condition, __LINE__)

static bool same(double a, double b)
{
    return rs_bits_of(a) == rs_bits_of(b);
}

static uint64_t draw(uint64_t limit)
{
    state = XXH3_64bits(&state, sizeof state);
    return state % limit;
}

/* Terms of many sizes, which half the time nearly cancel, and now and then a special one. */
static rs_array make_terms(void *room, rs_type type, size_t count)
{
    const bool cancel = draw(2);
    const size_t special = draw(8 * count);
    double term = 0;
    for (size_t i = 0; i < count; i++) {
        term = cancel && i % 2 ? -term * (1 + 0x1p-20)
                               : ldexp((double)draw(1ULL << 53) - 0x1p52, (int)draw(60) - 80);
        const double kept = i == special ? (double[]){INFINITY, NAN, -0.0}[draw(3)] : term;
        if (type == RS_FLOAT)
            ((float *)room)[i] = (float)kept;
        else
            ((double *)room)[i] = kept;
    }
    return type == RS_FLOAT ? rs_floats(room, count) : rs_doubles(room, count);
}

static rs_array slice(rs_array x, size_t first, size_t count)
{
    return (rs_array){(const char *)x.data + (ptrdiff_t)first * x.stride, count, x.stride, x.type};
}

/* Uneven parts, of which some are empty. */
static void choose_part(size_t *first, size_t *count, size_t terms)
{
    for (size_t r = 0, start = 0; r < (size_t)ranks; r++) {
        const size_t length = r + 1 == (size_t)ranks ? terms - start
                              : draw(3)              ? draw(terms - start + 1)
                                                     : 0;
        if (r == (size_t)rank) {
            *first = start;
            *count = length;
        }
        start += length;
    }
}

static rs_options draw_options(void)
{
    rs_options o = {.size = sizeof o, .method = (rs_method)draw(RS_GRID_CLASSIC + 1)};
    o.rounding = o.method == RS_EXACT ? (rs_rounding)draw(4) : RS_NEAREST;
    o.folds = RS_MIN_FOLDS + (int)draw(4);
    o.bound = (rs_grid_bound)draw(3);
    o.widen = (int)draw(2);
    o.threads = 1 + rank % 3;
    return o;
}

static void check_operations(void)
{
    static double rooms[2][TERMS];
    const rs_type type = (rs_type)draw(2);
    const size_t terms = draw(2) ? 1 + draw(TERMS) : 1 + draw(10);
    const rs_array x = make_terms(rooms[0], type, terms), y = make_terms(rooms[1], type, terms);
    size_t first = 0, count = 0;
    choose_part(&first, &count, terms);
    const rs_array own = slice(x, first, count);
    const rs_options o = draw_options();
    MPI_Comm all = MPI_COMM_WORLD;
    double got = 0, one = 0;
    REQUIRE(!rs_mpi_sum(&got, own, &o, all) && !rs_sum(&one, x, &o) && same(got, one));
    REQUIRE(!rs_mpi_abs_sum(&got, own, &o, all) && !rs_abs_sum(&one, x, &o) && same(got, one));
    REQUIRE(!rs_mpi_mean(&got, own, &o, all) && !rs_mean(&one, x, &o) && same(got, one));
    REQUIRE(!rs_mpi_norm(&got, own, &o, all) && !rs_norm(&one, x, &o) && same(got, one));
    REQUIRE(!rs_mpi_dot(&got, own, slice(y, first, count), &o, all) && !rs_dot(&one, x, y, &o) &&
            same(got, one));

    const rs_array own_y = slice(y, first, count);
    const rs_options *exact = RS_OPTIONS(.skip_nan = (int)draw(2), .ddof = 1);
    for (rs_operation operation = RS_SUM; operation < RS_OPERATION_COUNT; operation++)
        REQUIRE(!rs_mpi_reduce(&got, operation, own, &own_y, exact, all) &&
                !rs_reduce(&one, operation, x, &y, exact) && same(got, one));
    REQUIRE(rs_mpi_reduce(&got, RS_VAR, own, NULL, RS_OPTIONS(.ddof = rank), all) ==
            (ranks > 1 ? RS_ERROR_MISMATCH : RS_OK));

    rs_moments moments = {0};
    REQUIRE(!rs_moments_add(&moments, own, &own_y, NULL));
    MPI_Allreduce(MPI_IN_PLACE, &moments, 5, rs_mpi_exact_type(), rs_mpi_merge_op(), all);
    REQUIRE(!rs_moments_value(&got, &moments, RS_CORR, NULL) &&
            !rs_corr(&one, x, y, RS_OPTIONS(.widen = true)) && same(got, one));
}

static void check_allreduce(size_t count, bool in_place)
{
    static double room[MOST_RANKS * LONG_ARRAY], sums[LONG_ARRAY];
    const rs_array all =
        make_terms(room, in_place ? RS_DOUBLE : (rs_type)draw(2), 1 + count * (size_t)ranks);
    const rs_array own = {slice(all, (size_t)rank, 0).data, count, all.stride * ranks, all.type};
    for (size_t i = 0; in_place && i < count; i++)
        sums[i] = room[i * (size_t)ranks + (size_t)rank];
    const rs_options o = count > TERMS ? (rs_options){0} : draw_options();
    REQUIRE(rs_mpi_allreduce(sums, in_place ? rs_doubles(sums, count) : own, &o, MPI_COMM_WORLD) ==
            RS_OK);
    for (size_t i = 0; i < count; i++) {
        double one = 0;
        REQUIRE(rs_sum(&one, slice(all, i * (size_t)ranks, (size_t)ranks), &o) == RS_OK &&
                same(sums[i], one));
    }
}

/* With two of each, and a scan, so that the types' extents and the operator's order both count. */
static void check_accumulators(void)
{
    double room[MOST_RANKS];
    const rs_array x = make_terms(room, RS_DOUBLE, (size_t)ranks);
    const rs_array own = slice(x, (size_t)rank, 1), so_far = slice(x, 0, (size_t)rank + 1);
    rs_exact exact[2] = {0};
    rs_binned binned[2];
    rs_gridded gridded[2];
    rs_grid grid;
    REQUIRE(rs_grid_for(&grid, x, NULL) == RS_OK);
    REQUIRE(!rs_binned_init(&binned[0], 2 + rank % 2) && !rs_binned_init(&binned[1], 0));
    REQUIRE(!rs_gridded_init(&gridded[0], (rs_grid){rank % 2, 9}) &&
            !rs_gridded_init(&gridded[1], grid));
    REQUIRE(!rs_exact_add(&exact[1], own, NULL) && !rs_binned_add(&binned[1], own, NULL) &&
            !rs_gridded_add(&gridded[1], own, NULL));
    MPI_Scan(MPI_IN_PLACE, exact, 2, rs_mpi_exact_type(), rs_mpi_merge_op(), MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, binned, 2, rs_mpi_binned_type(), rs_mpi_merge_op(), MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, gridded, 2, rs_mpi_gridded_type(), rs_mpi_merge_op(),
                  MPI_COMM_WORLD);

    double one = 0;
    REQUIRE(!rs_sum(&one, so_far, NULL) &&
            same(rs_exact_value(&exact[1], RS_DOUBLE, RS_NEAREST), one));
    REQUIRE(!rs_sum(&one, x, RS_OPTIONS(.method = RS_BINNED)) &&
            same(rs_binned_value(&binned[1], RS_DOUBLE), one));
    REQUIRE(!rs_sum(&one, x, RS_OPTIONS(.method = RS_GRID)) &&
            same(rs_gridded_value(&gridded[1], RS_DOUBLE), one));
    REQUIRE(ranks == 1 || (isnan(rs_binned_value(&binned[0], RS_DOUBLE)) &&
                           isnan(rs_gridded_value(&gridded[0], RS_DOUBLE))));
}

static void check_controls_and_errors(void)
{
    MPI_Comm all = MPI_COMM_WORLD;
    const double terms[] = {rank ? 1 : 0x1p53, 0};
    const rs_array x = rs_doubles(terms, 1);
    double got = 0;
    REQUIRE(!rs_mpi_sum(&got, x, RS_OPTIONS(.method = RS_PLAIN), all) && got == 0x1p53);
    REQUIRE(rs_mpi_sum(&got, x, NULL, MPI_COMM_NULL) == RS_ERROR_ARGUMENT);
    if (ranks == 1)
        return;
    REQUIRE(rs_mpi_sum(rank == 1 ? NULL : &got, x, NULL, all) == RS_ERROR_ARGUMENT);
    REQUIRE(rs_mpi_sum(&got, x, RS_OPTIONS(.method = rank == 1 ? RS_GRID : RS_EXACT), all) ==
            RS_ERROR_MISMATCH);
    REQUIRE((rank == 1 ? rs_mpi_mean : rs_mpi_sum)(&got, x, NULL, all) == RS_ERROR_MISMATCH);
    REQUIRE(rs_mpi_allreduce((double[2]){0}, rs_doubles(terms, 1 + (rank == 1)), NULL, all) ==
            RS_ERROR_LENGTH);
    REQUIRE(rs_mpi_sum(&got, rs_doubles(terms, 2), RS_OPTIONS(.method = RS_GRID, .grid_bits = 2),
                       all) == RS_ERROR_BITS);
    REQUIRE(got == 0x1p53);
}

int main(int argc, char **argv)
{
    state = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    double unset = 0;
    const rs_status too_early = rs_mpi_sum(&unset, rs_doubles(NULL, 0), NULL, MPI_COMM_WORLD);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    REQUIRE(too_early == RS_ERROR_MPI && ranks <= MOST_RANKS);
    for (size_t trial = 0; trial < 40; trial++) {
        check_operations();
        check_allreduce(draw(3) ? draw(200) : draw(3), draw(2));
        check_accumulators();
    }
    check_allreduce(LONG_ARRAY, true);
    check_controls_and_errors();
    return MPI_Finalize();
}
