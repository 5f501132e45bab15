#include "runtime/collective/collective.h"
#include "runtime/loops.h"
#include "support/support.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rt_status try_context(rt_execution execution)
{
    rt_context *context = NULL;
    execution.size = sizeof execution;
    const rt_status status = rt_context_create(&context, &execution);
    assert_that((context != NULL) == (status == RT_OK));
    rt_context_free(context);
    return status;
}

Test(context, fills_in_every_default)
{
    unsetenv("OMP_NUM_THREADS");
    rt_context *context = NULL;
    assert_ok(rt_context_create(&context, NULL));
    const rt_execution *e = rt_context_execution(context);
    assert_that(e->size == sizeof *e && e->device == RT_DEVICE_CPU);
    assert_that((size_t)e->threads == rt_min((size_t)rt_machine()->cores, RT_MAX_THREADS));
    assert_that(e->histogram_bytes == (size_t)64 << 20);
    assert_that(e->collective->rank == 0 && e->collective->ranks == 1);
    assert_that(e->isa != RT_ISA_AUTO && rt_isa_available(e->isa));
    for (rt_isa better = e->isa + 1; better < RT_ISA_COUNT; better++)
        assert_that(!rt_isa_available(better));
    rt_context_free(context);
}

Test(context, takes_its_default_threads_from_openmp_when_told_to)
{
    setenv("OMP_NUM_THREADS", "13", 1);
    omp_set_num_threads(13); /* OpenMP read the variable when the program started */
    assert_that(rt_threads(test_context((rt_execution){0})) == 13);
    assert_that(rt_threads(test_context((rt_execution){.threads = 3})) == 3);
}

Test(context, keeps_its_own_copy_of_what_was_asked)
{
    rt_collective collective = rt_single_process;
    collective.ranks = 5;
    rt_execution asked = {.size = sizeof asked,
                          .threads = RT_MAX_THREADS,
                          .isa = RT_ISA_PORTABLE,
                          .schedule = RT_SCHEDULE_GUIDED,
                          .evaluator = RT_EVALUATOR_PER_SEGMENT,
                          .histogram_bytes = 1,
                          .collective = &collective};
    rt_context *context = NULL;
    assert_ok(rt_context_create(&context, &asked));
    memset(&asked, 0, sizeof asked);
    memset(&collective, 0, sizeof collective);
    const rt_execution *e = rt_context_execution(context);
    assert_that(e->threads == RT_MAX_THREADS && e->isa == RT_ISA_PORTABLE);
    assert_that(e->schedule == RT_SCHEDULE_GUIDED && e->evaluator == RT_EVALUATOR_PER_SEGMENT);
    assert_that(e->histogram_bytes == 1 && e->collective->ranks == 5);
    rt_context_free(context);
}

Test(context, refuses_choices_out_of_range)
{
    assert_fails(try_context((rt_execution){.threads = -1}), RT_ERROR_ARGUMENT, "threads");
    assert_fails(try_context((rt_execution){.threads = RT_MAX_THREADS + 1}), RT_ERROR_ARGUMENT,
                 "threads");
    static const rt_execution unknown[] = {{.isa = RT_ISA_COUNT},
                                           {.device = RT_DEVICE_CUDA + 1},
                                           {.schedule = RT_SCHEDULE_OPENMP + 1},
                                           {.evaluator = RT_EVALUATOR_PER_SEGMENT + 1}};
    for (size_t i = 0; i < RT_COUNT_OF(unknown); i++)
        assert_fails(try_context(unknown[i]), RT_ERROR_ARGUMENT, "unknown");
}

Test(context, an_absent_isa_is_an_error_and_not_a_fallback)
{
    assert_that(!rt_isa_available(RT_ISA_AVX2) || !rt_isa_available(RT_ISA_NEON));
    for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++) {
        const rt_execution asked = {.isa = isa};
        if (rt_isa_available(isa))
            assert_that(rt_context_execution(test_context(asked))->isa == isa);
        else
            assert_fails(try_context(asked), RT_ERROR_UNAVAILABLE, rt_isa_name(isa));
    }
}

Test(context, refuses_an_incomplete_collective)
{
    rt_collective broken[8];
    for (size_t i = 0; i < RT_COUNT_OF(broken); i++)
        broken[i] = rt_single_process;
    broken[0].rank = -1;
    broken[1].rank = 1;
    broken[2].all_reduce = NULL;
    broken[3].reduce_scatter = NULL;
    broken[4].all_gather = NULL;
    broken[5].exchange = NULL;
    broken[6].abort = NULL;
    broken[7].size = 0;
    for (size_t i = 0; i < RT_COUNT_OF(broken); i++)
        assert_fails(try_context((rt_execution){.collective = &broken[i]}), RT_ERROR_ARGUMENT,
                     "collective");
}

static void hear(void *heard, rt_severity severity, const char *text)
{
    snprintf(heard, RT_MESSAGE_BYTES, "%s: %s", severity == RT_WARNING ? "warning" : "note", text);
}

Test(context, only_rank_0_speaks)
{
    char heard[RT_MESSAGE_BYTES] = "";
    rt_collective collective = rt_single_process;
    collective.ranks = 2;
    const rt_execution execution = {.collective = &collective, .on_message = hear, .user = heard};
    rt_say(test_context(execution), RT_WARNING, "%d rows", 3);
    collective.rank = 1;
    rt_say(test_context(execution), RT_NOTE, "from rank 1");
    rt_say(test_context((rt_execution){0}), RT_NOTE, "to nobody");
    cr_assert_str_eq(heard, "warning: 3 rows");
}
