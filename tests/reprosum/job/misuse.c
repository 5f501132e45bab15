/* Habits from other libraries, which must give the right sum or an error. */
#include "support/numbers.h"

#include <fenv.h>
#include <reprosum.h>
#include <sys/wait.h>
#include <unistd.h>

static const double x[] = {1, 2, 3, 4, 5, 6};

Test(misuse, a_stride_in_elements_is_refused_and_has_its_own_constructor)
{
    double sum = 0;
    for (ptrdiff_t stride = -7; stride < 8; stride++)
        cr_assert_eq(rs_sum(&sum, (rs_array){x + 2, 2, stride, RS_DOUBLE}, NULL),
                     stride ? RS_ERROR_ARGUMENT : RS_OK);
    cr_assert_eq(rs_sum(&sum, rs_doubles_by(x + 5, 3, -2), NULL), RS_OK);
    assert_same_bits(sum, 12);
    cr_assert_eq(rs_sum(&sum, rs_floats_by((const float[]){1, 2, 4}, 2, 2), NULL), RS_OK);
    assert_same_bits(sum, 5);
}

Test(misuse, a_scan_may_lie_beside_its_terms_but_not_on_them)
{
    double cells[9] = {0, 0, 0, 1, 2, 3};
    for (size_t at = 0; at <= 6; at++) {
        const rs_status expected = at == 0 || at == 6 ? RS_OK : RS_ERROR_ARGUMENT;
        cr_assert_eq(rs_scan(cells + at, rs_doubles(cells + 3, 3), NULL), expected);
        cr_assert_eq(rs_scan(cells + at, rs_doubles_by(cells + 5, 3, -1), NULL), expected);
    }
    cr_assert_arr_eq(cells, ((const double[]){3, 5, 6, 1, 2, 3, 3, 5, 6}), sizeof cells);
}

Test(misuse, rounding_may_replace_packed_terms_but_not_otherwise_overlap_them)
{
    const rs_grid grid = {1, 20};
    union {
        float terms[6];
        int64_t steps[3];
    } cells = {{1, 3, 5}};
    const rs_array packed = rs_floats(cells.terms, 3);
    cr_assert_eq(rs_grid_count(cells.steps, grid, packed, NULL), RS_ERROR_ARGUMENT);
    cr_assert_eq(rs_grid_round(cells.terms + 2, grid, packed, NULL), RS_ERROR_ARGUMENT);
    cr_assert_eq(rs_grid_round(cells.terms, grid, rs_floats_by(cells.terms + 2, 3, -1), NULL),
                 RS_ERROR_ARGUMENT);
    cr_assert_eq(rs_grid_round(cells.terms + 3, grid, packed, NULL), RS_OK);
    cr_assert_eq(rs_grid_round(cells.terms, grid, packed, NULL), RS_OK);
    cr_assert_arr_eq(cells.terms, ((const float[]){0, 4, 4, 0, 4, 4}), sizeof cells.terms);
}

Test(misuse, a_null_output_is_refused)
{
    cr_assert_eq(rs_sum(NULL, rs_doubles(x, 6), NULL), RS_ERROR_ARGUMENT);
    cr_assert_eq(rs_scan(NULL, rs_doubles(x, 6), NULL), RS_ERROR_ARGUMENT);
    cr_assert_eq(rs_grid_count(NULL, (rs_grid){0, 20}, rs_doubles(x, 6), NULL), RS_ERROR_ARGUMENT);
}

Test(misuse, options_need_no_size)
{
    double sum = 0;
    cr_assert_eq(rs_sum(&sum, rs_doubles((const double[]){1e100, 1, -1e100}, 3),
                        &(rs_options){.method = RS_PLAIN}),
                 RS_OK);
    assert_same_bits(sum, 0);
}

Test(misuse, a_rounding_mode_from_fenv_gives_no_number)
{
    rs_exact sum = {0};
    cr_assert_eq(rs_exact_add(&sum, rs_doubles(x, 6), NULL), RS_OK);
    assert_same_bits(rs_exact_value(&sum, RS_DOUBLE, (rs_rounding)FE_UPWARD), NAN);
}

Test(misuse, a_forked_child_can_sum_after_its_parent_used_threads)
{
    const rs_array ones = rs_doubles_by(x, 1000000, 0);
    double sum = 0;
    cr_assert_eq(rs_sum(&sum, ones, RS_OPTIONS(.threads = 2)), RS_OK);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(rs_sum(&sum, ones, RS_OPTIONS(.threads = 2)) != RS_OK || sum != 1e6);
    }
    int status = -1;
    waitpid(child, &status, 0);
    cr_assert_eq(status, 0);
}
