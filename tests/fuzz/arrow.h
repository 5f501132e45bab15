#ifndef FUZZ_ARROW_H
#define FUZZ_ARROW_H

#include "table/text/text.h"

/* Imports and binds one column. The input's first line is its format, and after a tab that of its
 * dictionary. The other bytes are its buffers, and for strings their lines. Arrow's interface gives
 * no lengths to check, so the buffers are always long enough and their offsets are right. */
void fuzz_arrow(rt_arena *arena, rt_text input);

#endif
