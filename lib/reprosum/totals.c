/* Results of the methods that hold an exact total.
 *
 * Rounding a long accumulator takes tens of nanoseconds, which is too long for every term of a scan
 * or for a handful of terms. Those keep a running sum in two doubles, with a bound on what these
 * have lost. It nearly always proves the correctly rounded result, and the accumulator catches up
 * when it does not. */
#include "reprosum/job.h"

enum { FEW_TERMS = 32 };

double rs_result_of_total(const void *state, const rs_job *job)
{
    rs_exact scratch;
    const rs_exact *total = job->summer->total(&scratch, state);
    if (job->finish == RS_AVERAGE && total->terms == 0)
        return rs_from_bits(RS_NAN_BITS);
    rs_leading lead = rs_exact_leading(total);
    if (!lead.bits || rs_exact_kinds(total) & RS_SAW_NOT_FINITE)
        return rs_exact_value(total, job->precision, job->options.rounding);
    if (job->finish == RS_AVERAGE)
        lead = rs_leading_quotient(lead, (uint64_t)total->terms);
    else if (job->finish == RS_ROOT)
        lead = rs_leading_root(lead);
    lead.exponent += job->scaling;
    return rs_leading_rounded(lead, job->precision, job->options.rounding);
}

/* The sum is within 2 `lost` of high + low; the 2 covers the rounding of `lost` itself. After an
 * overflow, `lost` is NaN and proves nothing. */
typedef struct running {
    double high, low, lost;
    unsigned kinds;
} running;

/* Knuth's TwoSum: a + b is exactly the result plus `*error`. */
RS_INLINE double two_sum(double *error, double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    *error = (a - (sum - from_b)) + (b - from_b);
    return sum;
}

RS_INLINE void advance(running *r, double term)
{
    double error = 0;
    r->high = two_sum(&error, r->high, term);
    r->low = two_sum(&error, r->low, error);
    r->lost += fabs(error);
}

/* Between `nearest` and its neighbour on the side of `beyond` lies no value of either type, and no
 * tie between floats, so any point there rounds as the sum does. */
static double round_beside(double nearest, double beyond, rs_type type, rs_rounding rounding)
{
    const rs_unpacked x = rs_unpack(fabs(nearest));
    const int side = beyond == 0 ? 0 : (beyond < 0) == (nearest < 0) ? 1 : -1;
    const rs_leading lead = {(rs_uint128)(4 * x.significand + side), x.exponent - 2, false,
                             nearest < 0};
    return rs_leading_rounded(rs_leading_normalised(lead), type, rounding);
}

RS_INLINE bool try_to_round(double *result, running r, rs_type type, rs_rounding rounding)
{
    double beyond = 0;
    const double nearest = two_sum(&beyond, r.high, r.low);
    if (r.lost != 0) {
        /* If both ends of the range round to `nearest`, so does all of it. */
        const double reach = (fabs(beyond) + 2 * r.lost) * (1 + 0x1p-50);
        if (!(nearest + reach == nearest && nearest - reach == nearest))
            return false;
    }
    if (!(fabs(beyond) <= DBL_MAX))
        return false;
    if (nearest == 0)
        *result = rs_zero_sum(r.kinds, rounding);
    else if (rounding == RS_NEAREST && (type == RS_DOUBLE || (beyond == 0 && r.lost == 0)))
        *result = rs_narrow(type, nearest);
    else if (r.lost == 0 || fabs(beyond) > 2 * r.lost)
        *result = round_beside(nearest, beyond, type, rounding);
    else
        return false;
    return true;
}

bool rs_sum_few(double *result, const rs_job *job, rs_span span)
{
    if (span.count > FEW_TERMS || job->options.method != RS_EXACT || job->form == RS_PRODUCTS ||
        job->finish != RS_TOTAL)
        return false;
    running r = {0};
    for (size_t i = span.first; i < span.first + span.count; i++) {
        const double x = rs_element(&job->x, i), term = job->form == RS_VALUES ? x : fabs(x);
        advance(&r, term);
        r.kinds |= rs_kinds_of_finite(term);
    }
    return try_to_round(result, r, job->precision, job->options.rounding);
}

static running running_from(const rs_exact *total)
{
    running r = {.kinds = rs_exact_kinds(total)};
    if (total->terms == 0 || r.kinds & RS_SAW_NOT_FINITE)
        return r;
    r.high = rs_exact_value(total, RS_DOUBLE, RS_TOWARD_ZERO);
    rs_exact rest = *total;
    rs_deposit_double(&rest, -r.high);
    r.low = rs_exact_value(&rest, RS_DOUBLE, RS_TOWARD_ZERO);
    rs_deposit_double(&rest, -r.low);
    r.lost = fabs(rs_exact_value(&rest, RS_DOUBLE, RS_NEAREST));
    return r;
}

RS_INLINE double as_taken(double term, const rs_intake *intake)
{
    const double shifter = (const double[]){intake->positive, intake->negative}[term < 0];
    const double magnitude = fabs(term);
    return magnitude < shifter ? copysign(magnitude + shifter - shifter, term) : term;
}

/* Returns how many prefixes it could prove. */
static size_t scan_on(double *sums, running r, rs_intake intake, const rs_job *job, rs_span span)
{
    const rs_array x = job->x;
    const rs_type type = job->precision;
    const rs_rounding rounding = job->options.rounding;
    size_t done = 0;
    for (; done < span.count && !(r.kinds & RS_SAW_NOT_FINITE); done++) {
        const double term = rs_element(&x, span.first + done);
        if (!(fabs(term) < intake.limit))
            return done;
        advance(&r, as_taken(term, &intake));
        r.kinds |= rs_kinds_of_finite(term);
        if (!try_to_round(&sums[done], r, type, rounding))
            return done;
    }
    for (; done < span.count; done++) {
        r.kinds |= rs_kinds_of(rs_element(&x, span.first + done));
        sums[done] = rs_not_finite_sum(r.kinds);
    }
    return done;
}

void rs_scan_by_total(double *sums, void *state, const rs_job *job, rs_span span)
{
    const rs_summer *summer = job->summer;
    rs_exact scratch;
    for (size_t done = 0; done < span.count;) {
        const rs_span rest = {span.first + done, span.count - done};
        const size_t proved = scan_on(sums + done, running_from(summer->total(&scratch, state)),
                                      summer->intake(state, job), job, rest);
        if (proved == rest.count)
            return;
        summer->add(state, job, (rs_span){rest.first, proved + 1});
        done += proved + 1;
        sums[done - 1] = rs_result_of_total(state, job);
    }
}
