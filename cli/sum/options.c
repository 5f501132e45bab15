/* What `sum` may be asked. */
#include "sum/sum.h"

#include <stdio.h>

enum { MOST_SHUFFLES = 100000 };

enum {
    KEY_COLUMN = KEY_FIRST_OWN,
    KEY_TIMES,
    KEY_GROUP_BY,
    KEY_LIST,
    KEY_SKIP_MISSING,
    KEY_OPERATION,
    KEY_METHOD,
    KEY_FLOAT,
    KEY_TYPE,
    KEY_DDOF,
    KEY_SKIP_NAN,
    KEY_ROUNDING,
    KEY_FOLDS,
    KEY_GRID_BITS,
    KEY_GRID_BOUND,
    KEY_CHECK,
    KEY_SHUFFLES,
    KEY_HEX
};

const char *operation_name(const sum_request *s)
{
    return s->scans ? "scan" : rs_operation_name(s->operation);
}

static rt_status take_operation(sum_request *s, const char *text)
{
    uint64_t place;
    RT_TRY(take_choice(&place, "operation", text,
                       "sum|abs-sum|mean|norm|dot|var|std|cov|corr|weighted-mean|scan"));
    s->scans = place == RS_OPERATION_COUNT;
    s->operation = s->scans ? RS_SUM : (rs_operation)place;
    return RT_OK;
}

static rt_status take_method(sum_request *s, const char *text)
{
    char choices[RT_MESSAGE_BYTES];
    size_t length = 0;
    for (rs_method method = 0; method < RS_METHOD_COUNT; method++)
        length += (size_t)snprintf(choices + length, sizeof choices - length, "%s|",
                                   rs_method_name(method));
    snprintf(choices + length, sizeof choices - length, "all");
    uint64_t place;
    RT_TRY(take_choice(&place, "method", text, choices));
    s->all_methods = place == RS_METHOD_COUNT;
    s->options.method = s->all_methods ? RS_EXACT : (rs_method)place;
    return RT_OK;
}

/* A second column would silently replace the first. */
static rt_status take_column(const char **column, const char *name, const char *text)
{
    if (*column)
        return RT_FAIL(RT_ERROR_ARGUMENT, "--%s is given twice, but takes one column", name);
    *column = text;
    return RT_OK;
}

static rt_status take_sum_option(request *r, int key, const char *text)
{
    sum_request *s = &r->sum;
    rs_options *o = &s->options;
    rt_status status = RT_OK;
    uint64_t n = 0;
    switch (key) {
    case KEY_COLUMN:
        return extend_list(&r->reading.label, &r->arena, text);
    case KEY_TIMES:
        return take_column(&r->reading.weight, "times", text);
    case KEY_GROUP_BY:
        return extend_list(&r->reading.group_by, &r->arena, text);
    case KEY_LIST:
        return r->reading.terms = RT_TERMS_LIST, RT_OK;
    case KEY_SKIP_MISSING:
        return r->reading.skip_missing = true, RT_OK;
    case KEY_OPERATION:
        return take_operation(s, text);
    case KEY_METHOD:
        return take_method(s, text);
    case KEY_FLOAT:
        return s->type = RS_FLOAT, RT_OK;
    case KEY_TYPE:
        return TAKE(s->type, take_choice(&n, "type", text, "float64|float32|float16|bfloat16"));
    case KEY_DDOF:
        s->has_ddof = true;
        return TAKE(o->ddof, take_count(&n, "ddof", text, 0, RT_MAX_ROWS));
    case KEY_SKIP_NAN:
        return o->skip_nan = true, RT_OK;
    case KEY_ROUNDING:
        return TAKE(o->rounding, take_choice(&n, "rounding", text, "nearest|down|up|zero"));
    case KEY_FOLDS:
        return TAKE(o->folds, take_count(&n, "folds", text, RS_MIN_FOLDS, RS_MAX_FOLDS));
    case KEY_GRID_BITS:
        return TAKE(o->grid_bits,
                    take_count(&n, "grid-bits", text, RS_MIN_GRID_BITS, RS_MAX_GRID_BITS));
    case KEY_GRID_BOUND:
        s->has_bound = true;
        return TAKE(o->bound, take_choice(&n, "grid-bound", text, "signs|absolute|largest"));
    case KEY_CHECK:
        s->has_claim = true;
        return take_number(&s->claim, "check", text);
    case KEY_SHUFFLES:
        s->has_shuffles = true;
        return TAKE(s->shuffles, take_count(&n, "shuffles", text, 0, MOST_SHUFFLES));
    default:
        return s->hex = true, RT_OK;
    }
}

rt_status check_sum_request(const request *r)
{
    const sum_request *s = &r->sum;
    const rs_method method = s->options.method;
    const bool grid = method == RS_GRID || method == RS_GRID_CLASSIC;
    const bool pairs = rs_takes_pairs(s->operation), scan = s->scans;
    const bool is_exact = method == RS_EXACT && !s->all_methods;
    const bool groups = r->reading.group_by != NULL;
    const bool gpu = r->execution.device == RT_DEVICE_CUDA;
    const struct {
        bool is_broken;
        const char *rule;
    } rules[] = {
        {pairs && !r->reading.weight, "this --operation needs a second column; add --times COL"},
        {!pairs && r->reading.weight,
         "--times is only for --operation dot, cov, corr or weighted-mean"},
        {s->has_ddof && (s->operation < RS_VAR || s->operation > RS_COV),
         "--ddof is only for --operation var, std or cov"},
        {s->operation > RS_DOT && !is_exact, "this --operation has only --method exact"},
        {s->options.skip_nan && (!is_exact || scan || gpu),
         "--skip-nan needs --method exact, and takes no --operation scan or --device cuda"},
        {scan && groups, "--operation scan gives a line for each term, and so takes no --group-by"},
        {scan && (method == RS_VECTOR || method == RS_PAIRWISE),
         "--method vector and --method pairwise have no --operation scan"},
        {s->all_methods && (scan || groups),
         "--method all compares one number, and so takes no --group-by or --operation scan"},
        {s->has_claim && (scan || groups),
         "--check judges one number, and so takes no --group-by or --operation scan"},
        {s->has_claim && s->all_methods, "--check needs the bound of one method, not --method all"},
        {s->has_shuffles && !s->all_methods, "--shuffles is only for --method all"},
        {s->options.rounding != RS_NEAREST && method != RS_EXACT,
         "--rounding is only for --method exact"},
        {s->options.folds && method != RS_BINNED && !s->all_methods,
         "--folds is only for --method binned"},
        {s->options.grid_bits && !grid && !s->all_methods,
         "--grid-bits is only for --method grid and --method grid-classic"},
        {s->has_bound && !grid, "--grid-bound is only for --method grid and --method grid-classic"},
        {gpu && s->operation > RS_MEAN,
         "--device cuda takes only --operation sum, abs-sum, mean or scan"},
        {gpu && s->type > RS_FLOAT, "--device cuda takes only --type float64 or float32"},
        {gpu && (s->all_methods || !rs_method_is_reproducible(method)),
         "--device cuda takes only --method exact, binned, grid or grid-classic"},
        {gpu && (groups || s->has_claim), "--device cuda takes no --group-by or --check"},
        {r->mpi && (scan || groups),
         "--mpi gives one number, and so takes no --group-by or --operation scan"},
        {r->mpi && (s->all_methods || s->has_claim),
         "MPFR needs all of the terms in one process, so --mpi takes no --method all or --check"},
        {r->mpi && gpu, "sum takes --mpi or --device cuda, but not both"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].is_broken)
            return RT_FAIL(RT_ERROR_ARGUMENT, "%s", rules[i].rule);
#ifndef HAVE_ORACLE
    if (s->all_methods || s->has_claim)
        return LACKS_ORACLE(s->all_methods ? "--method all" : "--check");
#endif
    return RT_OK;
}

const command sum_command = {
    .name = "sum",
    .operands = "DATA... [--column COL]",
    .summary = "Add columns or a list of numbers, or take their statistics, exactly",
    .details =
        "DATA is a table, or a plain list of numbers; `-` is standard input. Terms may be "
        "hexadecimal, inf or nan. Numbers are printed so that they read back exactly. "
        "--method all prints each method's value, its error and its bound in units in the last "
        "place, and how many different results it gave over shuffles and over 1, 2, 3 and 7 "
        "threads. The exit status is 1 if a bound failed or a reproducible method varied.",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes = TAKES_JSON | TAKES_MPI,
    .options =
        (const option[]){
            HEADING("Terms"),
            OPTION("column", KEY_COLUMN, "COLS",
                   "Names, else indices from 0; for LibSVM, indices or `label` (default: the "
                   "only column). Several print as CSV"),
            OPTION("times", KEY_TIMES, "COL",
                   "The second column of dot, cov or corr, or the weights of weighted-mean"),
            OPTION("group-by", KEY_GROUP_BY, "COLS",
                   "Print CSV, with a line for each key or combination of keys in these columns"),
            OPTION("list", KEY_LIST, NULL, "Take every number, even where they line up as columns"),
            OPTION("skip-missing", KEY_SKIP_MISSING, NULL, "Leave out the terms that are missing"),
            OPTION("skip-nan", KEY_SKIP_NAN, NULL, "Leave out the terms that are NaN"),
            OPTION("missing", KEY_MISSING, "LIST",
                   "The spellings of a missing cell, in place of NA, null and the like"),
            HEADER_OPTION,
            DELIMITER_OPTION,
            ENCODING_OPTION,
            DECIMAL_OPTION,
            AS_IS_OPTION,
            HEADING("Arithmetic"),
            OPTION("operation", KEY_OPERATION, "NAME",
                   "sum (the default), abs-sum, mean, norm, dot, var, std, cov, corr, "
                   "weighted-mean, or scan for the running sums"),
            OPTION("ddof", KEY_DDOF, "N",
                   "For var, std and cov: divide by the count less N (default: 0, but 1 for cov)"),
            OPTION("method", KEY_METHOD, "NAME",
                   "exact (the default), binned, grid or grid-classic; the controls plain, vector, "
                   "pairwise, kahan or neumaier; or all, to compare them with MPFR"),
            OPTION("type", KEY_TYPE, "NAME",
                   "Read the terms as float64 (the default), round them to float32, float16 or "
                   "bfloat16, and work in that"),
            OPTION("float", KEY_FLOAT, NULL, "Short for --type float32"),
            OPTION("rounding", KEY_ROUNDING, "NAME",
                   "For exact: nearest (the default), down, up or zero"),
            OPTION("folds", KEY_FOLDS, "N", "For binned: the bins that are kept (default: 3)"),
            OPTION("grid-bits", KEY_GRID_BITS, "N",
                   "For the grids: the width of the sum (default: the bits of --type, as 53)"),
            OPTION("grid-bound", KEY_GRID_BOUND, "NAME",
                   "For the grids: signs (the default), absolute or largest"),
            HEADING("Checks"),
            OPTION("check", KEY_CHECK, "VALUE",
                   "Judge this claimed result against MPFR and the method's bound"),
            OPTION("shuffles", KEY_SHUFFLES, "N", "For --method all (default: 20)"),
            HEADING("Execution (these change only a control's result)"),
            OPTION("threads", KEY_THREADS, "N",
                   "Threads to use (default: one for each core, but 1 for a control)"),
            MPI_OPTION,
            TIMEOUT_OPTION,
            ISA_OPTION,
            DEVICE_OPTION,
            BLOCK_THREADS_OPTION,
            HEADING("Output"),
            OPTION("hex", KEY_HEX, NULL, "Print results as hexadecimal floats"),
            QUIET_OPTION,
            {0}},
    .take = take_sum_option,
    .run = run_sum};
