/* How the files of `predict` and `generate` are told from a user's own tables. */
#ifndef CLI_SUPPORT_OUTPUTS_H
#define CLI_SUPPORT_OUTPUTS_H

#include <reprotree/frontend/table.h>

/* How predictions and terms are spelled. */
#define EVERY_DIGIT "%.17g"

/* The format allows the keys in any order. NumPy sorts them, so this order marks an array as ours.
 */
#define OWN_NPY_DICT "{'fortran_order': False, 'descr': '<f8', 'shape': "

extern const rt_output_kind predict_output, generate_output;

#endif
