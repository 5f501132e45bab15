/* What this core can do at best, by the simplest loops that reach it. */
#include "bench.h"
#include "hist/histograms/cpu/lanes.h"
#include "runtime/device/isa.h"

#include <omp.h>

enum { STREAM_WORDS = 1 << 25, ARRAYS = 4, CELLS = 256, TERMS = 256, PASSES = 16384 };

static volatile uint64_t sink;

RT_INLINE void read_stream(void *words_, size_t item, size_t thread)
{
    (void)item, (void)thread;
    const uint64_t *words = words_;
    uint64_t all = 0;
    for (size_t i = 0; i < STREAM_WORDS; i++)
        all ^= words[i];
    sink = all;
}
RT_TASK_PER_ISA(read_stream);

static double seconds_a_byte(void)
{
    static uint64_t *words;
    if (!words) {
        static rt_arena forever;
        words = RT_NEW(&forever, uint64_t, STREAM_WORDS);
        must(rt_arena_status(&forever));
        memset(words, 1, STREAM_WORDS * sizeof *words);
    }
    const double start = omp_get_wtime();
    read_stream_for[rt_isa_best()](words, 0, 0);
    return (omp_get_wtime() - start) / (STREAM_WORDS * sizeof *words);
}

static double seconds_an_update(void)
{
    static rt_pair cells[ARRAYS][CELLS];
    static rt_pair *targets[TERMS][ARRAYS];
    for (size_t i = 0; i < TERMS; i++)
        for (size_t k = 0; k < ARRAYS; k++)
            targets[i][k] = &cells[k][bench_random() % CELLS];
    const rt_lanes term = {(int64_t)(sink & 1), 1};
    const double start = omp_get_wtime();
    for (size_t pass = 0; pass < PASSES; pass++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < TERMS; i++) {
            rt_pair *four[ARRAYS];
            memcpy(four, targets[i], sizeof four);
            for (size_t k = 0; k < ARRAYS; k++)
                rt_add_to_cell(RT_SUMS_EXACT, four[k], term);
        }
    }
    const double seconds = omp_get_wtime() - start;
    sink = (uint64_t)cells[0][sink % CELLS].gradient;
    return seconds / ((double)PASSES * TERMS * ARRAYS);
}

double seconds_at_the_limit(bench_limit limit)
{
    return limit.updates ? limit.updates * seconds_an_update() : limit.bytes * seconds_a_byte();
}
