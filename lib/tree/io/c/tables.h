/* A model as the constants and arrays that model.c.in describes. */
#ifndef RT_TREE_IO_C_TABLES_H
#define RT_TREE_IO_C_TABLES_H

#include "tree/model/model.h"

/* `name` starts the identifiers that other files see. The caller checks the stream for errors. */
RT_CHECKED rt_status rt_write_c_tables(FILE *stream, const rt_model *model, const char *name);

#endif
