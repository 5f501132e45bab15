/* The harness for other people's summation functions. */
#include "problems.h"
#include "support/float_modes.h"

static rs_audit audit_of(problem p, rs_candidate *candidate, void *user, size_t shuffles,
                         uint64_t seed)
{
    rs_oracle *oracle = oracle_of(p);
    rs_audit audit = {0};
    assert_done(rs_oracle_audit(&audit, oracle, candidate, user, shuffles, seed, NULL));
    rs_oracle_free(oracle);
    return audit;
}

static double left_to_right(rs_array x, rs_array y, void *calls)
{
    assert_that(x.stride == sizeof(double) && y.count == 0);
    double sum = 0;
    for (size_t i = 0; i < x.count; i++)
        sum += ((const double *)x.data)[i];
    ++*(size_t *)calls;
    return sum;
}

Test(audit, reports_each_result_that_an_order_gives)
{
    const problem p = sum_problem(RS_DOUBLE, DOUBLES(1, 0x1p60, -0x1p60));
    size_t calls = 0;
    const rs_audit audit = audit_of(p, left_to_right, &calls, 299, 1);
    assert_that(calls == 300 && audit.runs == 300 && audit.distinct_results == 2);
    assert_that(audit.first == 0 && audit.least == 0 && audit.greatest == 1);
    assert_that(audit.worst_ulps == 0x1p52 && !audit.bound_held);
    /* A third of the orders end in the 1. */
    assert_that(audit.correctly_rounded > 70 && audit.correctly_rounded < 130);
    assert_that(audit_of(p, left_to_right, &calls, 299, 1).correctly_rounded ==
                audit.correctly_rounded);
    assert_that(audit_of(p, left_to_right, &calls, 299, 2).correctly_rounded !=
                audit.correctly_rounded);
    assert_that(audit_of(p, left_to_right, &calls, 0, 1).distinct_results == 1);
}

static double exact_dot(rs_array x, rs_array y, void *user)
{
    (void)user;
    double result = 0;
    assert_done(rs_dot(&result, x, y, NULL));
    return result;
}

Test(audit, keeps_factors_paired)
{
    for_each_trial(200) {
        const problem p = random_problem(RS_DOT, random_length(100));
        const rs_audit audit = audit_of(p, exact_dot, NULL, 5, random_bits());
        assert_that(audit.distinct_results == 1 && audit.correctly_rounded == 6);
        assert_that(audit.bound_held);
    }
}

static double reveal_mode(rs_array x, rs_array y, void *user)
{
    (void)x, (void)y, (void)user;
    return current_float_mode();
}

Test(audit, runs_the_function_in_the_callers_modes)
{
    const problem p = sum_problem(RS_DOUBLE, DOUBLES(1));
    set_float_mode(FLOAT_MODES - 1);
    const rs_audit audit = audit_of(p, reveal_mode, NULL, 3, 1);
    leave_float_mode(FLOAT_MODES - 1);
    assert_that(audit.least == FLOAT_MODES - 1 && audit.distinct_results == 1);
}

Test(audit, fails_before_it_calls_the_function)
{
    rs_oracle *oracle = oracle_of(sum_problem(RS_DOUBLE, DOUBLES(1)));
    rs_audit audit = {0};
    size_t calls = 0;
    const rs_options *bad = RS_OPTIONS(.threads = -1);
    assert_status(rs_oracle_audit(&audit, oracle, left_to_right, &calls, 1, 1, bad),
                  RS_ERROR_ARGUMENT);
    assert_status(rs_oracle_audit(&audit, oracle, NULL, &calls, 1, 1, NULL), RS_ERROR_ARGUMENT);
    assert_status(rs_oracle_audit(&audit, oracle, left_to_right, &calls, SIZE_MAX, 1, NULL),
                  RS_ERROR_MEMORY);
    assert_that(calls == 0 && audit.runs == 0);
    rs_oracle_free(oracle);
}
