/* Errors, the execution context and the collective interface.
 *
 * Conventions of every reprotree layer:
 *  - Outputs come first. A function that fails leaves nothing for the caller to free.
 *  - A struct that starts with `size` may gain members. Set `size` to its sizeof; a member left
 *    at zero takes its default.
 *  - The libraries never print or exit, and leave the caller's locale and floating-point
 *    environment as they found them. Neither affects a result.
 *  - A forked child may go on using the libraries on the CPU, and starts threads of its own.
 *  - Every rt_*_free accepts NULL. */
#ifndef REPROTREE_RUNTIME_H
#define REPROTREE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RT_CHECKED __attribute__((warn_unused_result))

const char *rt_version(void);

/* ---- Errors ---- */

typedef enum rt_status {
    RT_OK,
    RT_ERROR_ARGUMENT,    /* a setting or argument is out of range */
    RT_ERROR_DATA,        /* a table or model is malformed, or past a limit */
    RT_ERROR_FILE,        /* the system refused to read or write */
    RT_ERROR_MEMORY,      /* memory or threads ran out */
    RT_ERROR_UNAVAILABLE, /* this machine or build lacks what was asked for */
    RT_ERROR_ABORTED,     /* another rank failed, or a callback asked to stop */
    RT_ERROR_DEVICE,      /* the GPU refused a launch or a copy, or a kernel failed */
    RT_ERROR_NETWORK      /* the ranks have lost touch, so the others may not know of the failure */
} rt_status;

/* The cause of this thread's latest failure and, where there is one, its remedy. */
const char *rt_error_message(void);

/* ---- The machine ---- */

typedef enum rt_isa {
    RT_ISA_AUTO,
    RT_ISA_PORTABLE,
    RT_ISA_AVX2,
    RT_ISA_AVX512,
    RT_ISA_NEON,
    RT_ISA_COUNT
} rt_isa;

const char *rt_isa_name(rt_isa isa); /* "auto", "portable", "avx2"...; else "unknown" */
bool rt_isa_available(rt_isa isa);

typedef struct rt_topology {
    size_t size;
    const char *processor;
    int cores, hardware_threads; /* that this process may run on */
    int numa_nodes;
    size_t l1_bytes, l2_bytes, l3_bytes; /* data caches; 0 where unknown */
    size_t memory_bytes;
} rt_topology;

/* Read once, on first use. */
const rt_topology *rt_machine(void);

/* ---- The collective interface ---- */

typedef enum rt_reduction {
    RT_SUM_INT64,
    RT_MIN_INT64,
    RT_MAX_INT64,
    RT_SUM_FLOAT64, /* the float sums depend on order, and serve only the relaxed controls */
    RT_SUM_FLOAT32
} rt_reduction;

/* How ranks that each hold some of the rows combine what they know. All ranks make the same calls
 * in the same order. Each array of counts has one entry a rank, and parts lie in rank order. */
typedef struct rt_collective {
    size_t size;
    int rank, ranks;
    void *self;

    /* Replaces `values` by their elementwise reduction, the same on every rank. */
    rt_status (*all_reduce)(void *self, void *values, size_t count, rt_reduction op);
    /* Likewise for several arrays that lie end to end. But of each, rank r needs only its own part
     * of `counts[r]` values, and the rest may be left as anything. */
    rt_status (*reduce_scatter)(void *self, void *values, size_t arrays, const size_t *counts,
                                rt_reduction op);
    /* Gives every rank the `bytes[r]` bytes of each rank r. */
    rt_status (*all_gather)(void *self, void *all, const void *mine, const size_t *bytes);
    /* Sends part r of `out` to rank r, and receives part r of `in` from it. */
    rt_status (*exchange)(void *self, void *in, const size_t *in_bytes, const void *out,
                          const size_t *out_bytes);
    /* Makes every rank's pending and later calls fail, so that none waits for this one. */
    void (*abort)(void *self, rt_status status, const char *message);
} rt_collective;

/* What one rank has given to the collective. Only the library allocates one, so it can grow. */
typedef struct rt_traffic {
    struct rt_calls {
        uint64_t count;
        uint64_t bytes; /* of all values in a reduction, all parts gathered, or all parts sent */
    } all_reduce, reduce_scatter, all_gather, exchange;
} rt_traffic;

/* ---- The execution context: where and how work runs. No choice here changes a result. ---- */

#define RT_MAX_THREADS 1024

/* RT_DEVICE_CUDA is the current GPU of the thread that creates the context, and its default stream.
 * It must be current in any thread of yours that uses the context. Every array that a caller passes
 * or receives is still in host memory. */
typedef enum rt_device { RT_DEVICE_CPU, RT_DEVICE_CUDA } rt_device;

/* How threads divide a loop. The default is the fastest; the others vary the order of work. */
typedef enum rt_schedule {
    RT_SCHEDULE_DYNAMIC,
    RT_SCHEDULE_STATIC,
    RT_SCHEDULE_GUIDED,
    RT_SCHEDULE_OPENMP /* a dynamic one, on OpenMP's threads in place of the library's own */
} rt_schedule;

typedef enum rt_evaluator {
    RT_EVALUATOR_AUTO,
    RT_EVALUATOR_DEVICE_WIDE,
    RT_EVALUATOR_PER_SEGMENT
} rt_evaluator;

typedef enum rt_severity { RT_NOTE, RT_WARNING } rt_severity;

typedef struct rt_execution {
    size_t size;
    /* May exceed the cores. The default is OMP_NUM_THREADS, or else one for each core, as far as
     * omp_set_num_threads and the control groups' quota allow. */
    int threads;
    rt_isa isa;
    rt_device device;
    rt_schedule schedule;
    rt_evaluator evaluator;
    int block_threads; /* of a CUDA launch: a multiple of 32, up to 1024; default 256 */
    /* The budget for the histograms of open nodes. The default is 64 MiB, or 1/32 of a GPU's memory
     * if that is more, up to 1 GiB. */
    size_t histogram_bytes;
    const rt_collective *collective; /* default: one process holds every row */
    void (*on_message)(void *user, rt_severity severity, const char *text);
    void *user;
    size_t timeout_seconds; /* for which rt_run_ranks lets a rank be silent; default 1800 */
} rt_execution;

/* Immutable once created, so threads may share one that has no collective. */
typedef struct rt_context rt_context;

/* `execution` may be NULL. An absent ISA or device is an error, never a fallback. */
RT_CHECKED rt_status rt_context_create(rt_context **context, const rt_execution *execution);
void rt_context_free(rt_context *context);

/* Makes prediction, evaluation and explanation on the CPU fail with RT_ERROR_ABORTED in this
 * context, from now on and within moments if they are under way. Any thread may call it, and so may
 * a signal handler. */
void rt_context_cancel(const rt_context *context);

/* The context's choices, with the defaults filled in. */
const rt_execution *rt_context_execution(const rt_context *context);

/* So far; all zeros with one rank. */
const rt_traffic *rt_context_traffic(const rt_context *context);

typedef struct rt_gpu {
    size_t size;
    char name[256];
    int ordinal;    /* as in cudaSetDevice */
    int capability; /* as in sm_90 */
    int driver;     /* the latest CUDA that it runs, as in 13000 for 13.0 */
    int processors;
    size_t memory_bytes;
    size_t shared_bytes; /* the most that one block may have */
} rt_gpu;

/* NULL unless the context's device is a GPU. */
const rt_gpu *rt_context_gpu(const rt_context *context);

typedef rt_status rt_work(const rt_context *context, void *user);

/* Runs `work` once for each of `shards` ranks, each on a thread of its own, with a context whose
 * collective joins them and which has an equal share of `context`'s threads. Any collective of
 * `context` is ignored. Returns the first failure, which also ends the other shards. */
RT_CHECKED rt_status rt_run_shards(const rt_context *context, int shards, rt_work *work,
                                   void *user);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
