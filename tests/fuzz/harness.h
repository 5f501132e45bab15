/* What the fuzz targets share. They write their files in the current folder. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "table/schema/schema.h"

/* What libFuzzer calls, and offers. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* Ends the run as a finding. */
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
_Noreturn void fail(const char *condition, const char *file, int line);

/* True for RT_OK. Requires that a failure has a message. */
bool succeeds(rt_status status);

/* One thread, so that a run can be repeated. It lasts. */
const rt_context *fuzz_context(void);

void write_file(const char *path, const void *bytes, size_t length);

/* Requires that each column is one that rt_table_add would take, and reads all of its cells. */
void check_table(const rt_table *table);

#endif
