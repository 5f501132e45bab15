/* The build, the machine and the execution, for `info` and for records. */
#include "runtime/device/device.h"
#include "runtime/loops.h"
#include "tree/io/json_text.h"
#include "tree/settings/settings.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

/* The GPU, or why there is none to use. */
static json_t *gpu_json(const rt_gpu *gpu)
{
    if (!gpu->size)
        return json_sprintf("none: %s", rt_error_message());
    return json_sprintf("%s (sm_%d, %d processors, %zu MiB, a driver for CUDA %d.%d)", gpu->name,
                        gpu->capability, gpu->processors, gpu->memory_bytes >> 20,
                        gpu->driver / 1000, gpu->driver % 1000 / 10);
}

json_t *rt_machine_json(const rt_context *context, const char *mpi)
{
    const rt_topology *machine = rt_machine();
    const rt_execution *execution = rt_context_execution(context);
    json_t *facts = json_object(), *isas = json_array();
    for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++)
        if (rt_isa_available(isa))
            json_array_append_new(isas, json_string(rt_isa_name(isa)));
    rt_gpu gpu = {0};
    const bool has_gpu = rt_find_gpu(&gpu) == RT_OK;
    const struct {
        const char *name;
        json_t *value;
    } entries[] = {
        {"version", json_string(rt_version())},
        {"commit", json_string(REPROTREE_COMMIT)},
        {"numerics", json_integer(RT_NUMERICS_VERSION)},
        {"compiler", json_string(COMPILER)},
        {"build", json_string(REPROTREE_BUILD)},
        {"processor", json_string(machine->processor)},
        {"cores", json_integer(machine->cores)},
        {"hardware_threads", json_integer(machine->hardware_threads)},
        {"numa_nodes", json_integer(machine->numa_nodes)},
        {"l1_kib", json_integer((json_int_t)(machine->l1_bytes >> 10))},
        {"l2_kib", json_integer((json_int_t)(machine->l2_bytes >> 10))},
        {"l3_kib", json_integer((json_int_t)(machine->l3_bytes >> 10))},
        {"memory_mib", json_integer((json_int_t)(machine->memory_bytes >> 20))},
        {"devices", json_pack("[ss*]", "cpu", has_gpu ? "cuda" : NULL)},
        {"gpu", gpu_json(&gpu)},
        {"device", json_string(rt_on_gpu(context) ? "cuda" : "cpu")},
        {"isas", isas},
        {"isa", json_string(rt_isa_name(execution->isa))},
        {"threads", json_integer(execution->threads)},
        {"mpi", json_string(mpi ? mpi : "none")},
        {"ranks", json_integer(execution->collective->ranks)},
    };
    for (size_t i = 0; i < RT_COUNT_OF(entries); i++)
        json_object_set_new(facts, entries[i].name, entries[i].value);
    return facts;
}
