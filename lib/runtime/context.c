#include "runtime/context.h"

#include "runtime/loops.h"
#include "runtime/messages/escape.h"

#include <reprosum.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *rt_version(void)
{
    return RT_VERSION;
}

int rt_default_threads(int cores)
{
    const int allowed = rs_default_threads();
    const int threads = cores < allowed && !getenv("OMP_NUM_THREADS") ? cores : allowed;
    return (int)rt_min((size_t)threads, RT_MAX_THREADS);
}

void rt_context_cancel(const rt_context *context)
{
    __atomic_store_n(context->cancelled, true, __ATOMIC_RELAXED);
}

const rt_execution *rt_context_execution(const rt_context *context)
{
    return &context->execution;
}

const rt_traffic *rt_context_traffic(const rt_context *context)
{
    return context->traffic;
}

const rt_gpu *rt_context_gpu(const rt_context *context)
{
    return rt_on_gpu(context) ? &context->gpu : NULL;
}

size_t rt_tile_cache_bytes(void)
{
    return rt_max(rt_machine()->l2_bytes, (size_t)256 << 10);
}

void rt_say(const rt_context *context, rt_severity severity, const char *format, ...)
{
    if (!context->execution.on_message || (context->collective.rank && !context->every_rank_speaks))
        return;
    char text[RT_MESSAGE_BYTES], escaped[RT_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    rt_compose(text, sizeof text, format, arguments);
    va_end(arguments);
    rt_escape(escaped, sizeof escaped, text);
    context->execution.on_message(context->execution.user, severity, escaped);
}
