/* What a count of steps on a grid is worth. */
#ifndef RS_METHODS_GRIDDED_RULE_H
#define RS_METHODS_GRIDDED_RULE_H

#include "reprosum/math/running_rule.h"

RS_OUTLINED const rs_exact *rs_gridded_total(rs_exact *scratch, const rs_gridded *sum)
{
    memset(scratch, 0, sizeof *scratch);
    rs_deposit(scratch, sum->positive - sum->negative, sum->grid.exponent);
    rs_exact_note(scratch, sum->terms, (unsigned)sum->seen);
    return scratch;
}

RS_INLINE rs_intake rs_gridded_intake(rs_grid grid, bool classic)
{
    return rs_intake_of(grid.exponent + classic, grid.exponent, INFINITY);
}

#endif
