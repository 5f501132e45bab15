/* Results of the methods that hold an exact total. */
#include "reprosum/job/job.h"

enum { FEW_TERMS = 32 };

double rs_finish_total(const rs_exact *total, const rs_job *job)
{
    if (job->finish == RS_AVERAGE && total->terms == 0)
        return rs_nan();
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

double rs_result_of_total(const void *state, const rs_job *job)
{
    rs_exact scratch;
    return rs_finish_total(job->summer->total(&scratch, state), job);
}

bool rs_sum_few(double *result, const rs_job *job, rs_span span)
{
    if (span.count > FEW_TERMS || job->form == RS_PRODUCTS || job->finish != RS_TOTAL)
        return false;
    rs_running r = {0};
    for (size_t i = span.first; i < span.first + span.count; i++) {
        const double x = rs_element(&job->x, i), term = job->form == RS_VALUES ? x : fabs(x);
        rs_advance(&r, term);
        r.kinds |= rs_kinds_of_finite(term);
    }
    return rs_try_to_round(result, r, job->precision, job->options.rounding);
}

void rs_scan_by_total(double *sums, void *state, const rs_job *job, rs_span span)
{
    const rs_summer *summer = job->summer;
    rs_exact scratch;
    for (size_t done = 0; done < span.count;) {
        const rs_span rest = {span.first + done, span.count - done};
        rs_exact total = *summer->total(&scratch, state);
        const size_t proved =
            rs_scan_on(sums + done, rs_running_from(&total), summer->intake(state, job), job->x,
                       rest, job->precision, job->options.rounding);
        if (proved == rest.count)
            return;
        summer->add(state, job, (rs_span){rest.first, proved + 1});
        done += proved + 1;
        sums[done - 1] = rs_result_of_total(state, job);
    }
}
