/* The error bounds of docs/summation.md, for the methods other than RS_EXACT. */
#ifndef RS_ORACLE_BOUNDS_H
#define RS_ORACLE_BOUNDS_H

#include "truth.h"
#include "upper.h"

typedef struct rs_promise {
    upper bound;       /* on the error of a finite result */
    bool may_overflow; /* midway, in a product or a partial sum, and so give no finite result */
} rs_promise;

/* For a method that works in `type`. The options are resolved, and a grid has room for the terms.
 */
rs_promise rs_promise_of(const rs_oracle *oracle, const rs_options *options, rs_type type);

#endif
