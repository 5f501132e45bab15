/* One call's terms and choices, and what a method provides to sum them. */
#ifndef RS_JOB_JOB_H
#define RS_JOB_JOB_H

#include "reprosum/kernels/kernels.h"
#include "reprosum/math/running_rule.h"

typedef enum rs_form { RS_VALUES, RS_MAGNITUDES, RS_PRODUCTS } rs_form;
typedef enum rs_finish { RS_TOTAL, RS_AVERAGE, RS_ROOT } rs_finish;

struct rs_job;
struct rs_summer;

/* Other processes that make the same call, each with more of the terms. */
typedef struct rs_partners {
    size_t terms; /* of all together */
    /* Replaces a summer's state by the merger of everyone's. */
    void (*merge)(struct rs_partners *self, void *state, const struct rs_summer *summer,
                  const struct rs_job *job);
} rs_partners;

typedef struct rs_job {
    rs_options options;
    const rs_kernels *kernels;
    const struct rs_summer *summer;
    rs_operation operation;
    rs_array x, y; /* the terms' first parts; `y` is `x` unless the operation takes pairs */
    rs_form form;
    rs_finish finish;
    rs_type precision;
    int scaling;           /* the factors of products are divided by 2^this */
    rs_grid grid;          /* for the grid methods */
    rs_partners *partners; /* or NULL */
} rs_job;

static inline size_t rs_all_terms(const rs_job *job)
{
    return job->partners ? job->partners->terms : job->x.count;
}

/* Checks the arguments of an operation. */
RS_CHECKED rs_status rs_job_for(rs_job *job, rs_operation operation, const rs_array *x,
                                const rs_array *y, const rs_options *options);

/* The same for a plain total of `x`, or of its products with `y` unless that is NULL. */
RS_CHECKED rs_status rs_job_init(rs_job *job, const rs_array *x, const rs_array *y,
                                 const rs_options *options);

/* Checks that so many doubles can be written without touching the terms. */
RS_CHECKED rs_status rs_check_results(const double *results, size_t count, const rs_job *job);

/* Makes the passes over all the terms that the job's method needs before it adds any. */
RS_CHECKED rs_status rs_job_prepare(rs_job *job);

/* ---- Reading terms ---- */

/* Packed doubles: the array's own if it holds such, and otherwise a copy in `buffer`. */
const double *rs_read_elements(double *buffer, const rs_job *job, const rs_array *x, rs_span span);

static inline bool rs_reads_in_place(const rs_job *job)
{
    return job->form == RS_VALUES && job->x.type == RS_DOUBLE && rs_is_packed(&job->x);
}

/* The same for the job's terms, with products rounded. A copy takes at most RS_BLOCK. */
const double *rs_read_terms(double *buffer, const rs_job *job, rs_span span);

static inline double rs_part_of_term(const rs_array *x, int parts, size_t row, int part)
{
    const ptrdiff_t offset = (ptrdiff_t)row * x->stride + (part ? x->stride / parts * part : 0);
    return rs_load(x->type, (const char *)x->data + offset);
}

/* Cuts the next block from the front of `rest`. Later blocks start on a cache line. */
rs_span rs_next_block(rs_span *rest, const rs_job *job, size_t most);

#define RS_BUFFER(type, name, count) _Alignas(64) type name[count]

/* ---- Methods ---- */

typedef struct rs_control {
    double sum, correction;
    size_t terms;
} rs_control;

typedef union rs_state {
    rs_exact exact;
    rs_binned binned;
    rs_gridded gridded;
    rs_control control;
    rs_bound bound;
    rs_moments moments;
    double largest;
} rs_state;

/* A `state` is the summer's own member of rs_state. */
typedef struct rs_summer {
    size_t state_bytes;
    void (*begin)(void *state, const rs_job *job);
    void (*add)(void *state, const rs_job *job, rs_span span);
    void (*merge)(void *state, const void *later, const rs_job *job);
    double (*result)(const void *state, const rs_job *job);
    /* Writes the span's prefix sums, starting from a state that it may spoil. */
    void (*scan)(double *sums, void *state, const rs_job *job, rs_span span);

    /* The reproducible methods hold an exact total, and get the two above from these. */
    const rs_exact *(*total)(rs_exact *scratch, const void *state);
    rs_intake (*intake)(const void *state, const rs_job *job);

    /* If there is one, it tries to get the result for a few terms without a state. */
    bool (*few)(double *result, const rs_job *job, rs_span span);
} rs_summer;

extern const rs_summer rs_exact_summer, rs_binned_summer, rs_gridded_summer, rs_control_summer;
extern const rs_summer rs_bound_summer;   /* only begins, adds and merges */
extern const rs_summer rs_moments_summer; /* has no scan */

static inline void rs_merge_with_partners(void *state, const rs_summer *summer, const rs_job *job)
{
    if (job->partners)
        job->partners->merge(job->partners, state, summer, job);
}

double rs_finish_total(const rs_exact *total, const rs_job *job);
double rs_result_of_total(const void *state, const rs_job *job);
void rs_scan_by_total(double *sums, void *state, const rs_job *job, rs_span span);

bool rs_sum_few(double *result, const rs_job *job, rs_span span);

/* ---- Threads ---- */

enum { RS_THREAD_TERMS = 100000 }; /* fewer do not repay a thread */

enum { RS_COSTLY_TERM = 16 }; /* one that has a result of its own counts as so many */

rs_span rs_part_of(rs_span span, size_t parts, size_t index);

/* How many threads are worth starting for so many terms. */
int rs_threads_for(const rs_job *job, size_t terms);

/* Adds a span to a state, in as many parts as the options say. Unless `sums` is NULL, it writes the
 * span's prefix sums too, and the state is then spoilt. */
void rs_add_in_parts(void *state, double *sums, const rs_summer *summer, const rs_job *job,
                     rs_span span);

/* The finished result for a span, in parts or on this thread alone. */
double rs_result_for(const rs_job *job, rs_span span, bool in_parts);

/* The work of a public accumulator's add. */
void rs_accumulate(void *state, const rs_summer *summer, rs_job *job);

double rs_largest_finite_term(const rs_job *job);
RS_CHECKED rs_status rs_grid_for_job(rs_grid *grid, const rs_job *job);

/* Its two halves, around the pass over the terms. That gives their `bound`, or under
 * RS_BOUND_LARGEST their largest finite magnitude. */
RS_CHECKED rs_status rs_check_grid_bits(const rs_job *job);
rs_grid rs_grid_after_pass(const rs_job *job, rs_bound bound, double largest);

#endif
