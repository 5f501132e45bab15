#include "reprosum/math/arguments.h"

const char *rs_status_text(rs_status status)
{
    switch (status) {
    case RS_OK:
        return "no error";
    case RS_ERROR_ARGUMENT:
        return "an argument is invalid: look for a NULL pointer or one that the GPU cannot reach, "
               "a stride that is not in bytes, an "
               "output that overlaps the terms, an option out of range, or a missing init";
    case RS_ERROR_LENGTH:
        return "the arrays differ in length, or an offset or group is out of range";
    case RS_ERROR_UNSUPPORTED:
        return "only the exact method has statistics and rolling windows, rounds in a direction or "
               "to a narrower type, skips NaN or takes terms in parts; the last two are not for "
               "scans or sums in pieces; vector and pairwise have no scan; and a GPU takes no "
               "control or 16-bit type";
    case RS_ERROR_ISA:
        return "this processor lacks that instruction set; choose auto";
    case RS_ERROR_MEMORY:
        return "out of memory";
    case RS_ERROR_NOT_FINITE:
        return "a term is NaN or infinite, and has no place on a grid";
    case RS_ERROR_BITS:
        return "the grid does not suit the terms: it has b bits from 2 to 62, takes at most "
               "2^(b-1) "
               "terms, and for rounded values needs a type that holds every sum; change its bits";
    case RS_ERROR_OFF_GRID:
        return "the terms lie outside the grid's bound; choose the grid from all of the terms";
    case RS_ERROR_MISMATCH:
        return "accumulators merge only if they have the same grid or folds, moments are all of "
               "pairs or of none, and ranks only if "
               "they make the same call with the same options";
    case RS_ERROR_CORRUPT:
        return "the bytes are too few, too many, damaged, or not a saved state of this kind and "
               "version";
    case RS_ERROR_DEVICE:
        return "there is no usable GPU, or it failed; rs_cuda_error_text has the cause";
    case RS_ERROR_MPI:
        return "MPI is not running, or one of its calls failed";
    case RS_ERROR_BLAS:
        return "the BLAS failed, or cannot take rows so long";
    }
    return "unknown status";
}

const char *rs_type_name(rs_type type)
{
    static const char *const names[] = {"float64", "float32", "float16", "bfloat16"};
    return (unsigned)type <= RS_BFLOAT16 ? names[type] : NULL;
}

const char *rs_operation_name(rs_operation operation)
{
    static const char *const names[RS_OPERATION_COUNT] = {
        "sum", "abs-sum", "mean", "norm", "dot", "var", "std", "cov", "corr", "weighted-mean"};
    return (unsigned)operation < RS_OPERATION_COUNT ? names[operation] : NULL;
}

bool rs_takes_pairs(rs_operation operation)
{
    return operation == RS_DOT || operation == RS_COV || operation == RS_CORR ||
           operation == RS_WEIGHTED_MEAN;
}

const char *rs_method_name(rs_method method)
{
    static const char *const names[RS_METHOD_COUNT] = {"exact",        "binned", "grid",
                                                       "grid-classic", "plain",  "vector",
                                                       "pairwise",     "kahan",  "neumaier"};
    return (unsigned)method < RS_METHOD_COUNT ? names[method] : NULL;
}

bool rs_method_is_reproducible(rs_method method)
{
    return (unsigned)method <= RS_GRID_CLASSIC;
}

bool rs_copy_sized(void *ours, size_t our_size, const void *theirs, size_t first_size)
{
    size_t their_size = 0;
    memcpy(&their_size, theirs, sizeof their_size);
    their_size = their_size ? their_size : first_size;
    if (their_size < first_size)
        return false;
    memset(ours, 0, our_size);
    memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
    for (size_t byte = our_size; byte < their_size; byte++)
        if (((const char *)theirs)[byte])
            return false;
    return true;
}

rs_status rs_resolve_options(rs_options *o, const rs_options *given, rs_type type)
{
    *o = (rs_options){.size = sizeof *o};
    if (given && !rs_copy_sized(o, sizeof *o, given, RS_SIZE_THROUGH(rs_options, widen)))
        return RS_ERROR_ARGUMENT;
    o->folds = o->folds ? o->folds : RS_USUAL_FOLDS;
    o->parts = o->parts ? o->parts : 1;
    o->grid_bits = o->grid_bits ? o->grid_bits : rs_significand_bits(rs_precision_of(type, o));
    if ((unsigned)o->method >= RS_METHOD_COUNT || (unsigned)o->rounding > RS_TOWARD_ZERO ||
        (unsigned)o->bound > RS_BOUND_LARGEST || (unsigned)o->isa >= RS_ISA_COUNT ||
        !rs_has_folds(o->folds) || (unsigned)o->threads > RS_MAX_THREADS ||
        (unsigned)o->parts > RS_MAX_PARTS || !rs_type_name(o->result_type) ||
        (o->result_type && !o->widen) || !isfinite(o->ddof))
        return RS_ERROR_ARGUMENT;
    if (!rs_has_grid_bits(o->grid_bits))
        return RS_ERROR_BITS;
    const rs_type precision = rs_precision_of(type, o);
    if (o->method != RS_EXACT && (o->rounding != RS_NEAREST || o->skip_nan || o->parts > 1 ||
                                  rs_common_type(type, precision) != precision))
        return RS_ERROR_UNSUPPORTED;
    if (o->isa != RS_ISA_AUTO)
        return rs_isa_available(o->isa) ? RS_OK : RS_ERROR_ISA;
    o->isa = rs_isa_best();
    return RS_OK;
}

rs_status rs_check_array(rs_array x)
{
    const ptrdiff_t size = (ptrdiff_t)rs_size_of(x.type);
    const bool overlaps = x.count > 1 && x.stride != 0 && x.stride > -size && x.stride < size;
    const bool valid =
        !overlaps && rs_type_name(x.type) && (x.data || !x.count) && x.count <= PTRDIFF_MAX;
    return valid ? RS_OK : RS_ERROR_ARGUMENT;
}

/* An output between the elements of a strided array is refused too. */
rs_status rs_check_output(const void *out, size_t count, size_t size, rs_array x)
{
    if (!count || !x.count)
        return out || !count ? RS_OK : RS_ERROR_ARGUMENT;
    const uintptr_t first = (uintptr_t)x.data, last = first + (x.count - 1) * (uintptr_t)x.stride;
    const uintptr_t low = x.stride < 0 ? last : first, high = x.stride < 0 ? first : last;
    const uintptr_t start = (uintptr_t)out;
    const bool apart = start >= high + rs_size_of(x.type) || start + count * size <= low;
    return out && apart ? RS_OK : RS_ERROR_ARGUMENT;
}
