#include "command.h"
#include "report.h"
#include "runtime/loops.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static void print_value(const json_t *value)
{
    if (json_is_string(value))
        printf(" %s", json_string_value(value));
    else if (json_is_integer(value))
        printf(" %" JSON_INTEGER_FORMAT, json_integer_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        print_value(json_array_get(value, i));
}

static rt_status info(request *r, const rt_context *context)
{
    const rt_topology *machine = rt_machine();
    const rt_execution *execution = rt_context_execution(context);
    char numerics[RT_SETTING_TEXT_BYTES];
    RT_TRY(rt_settings_get(numerics, r->settings, "numerics"));

    json_t *facts = json_object(), *isas = json_array();
    for (rt_isa isa = RT_ISA_PORTABLE; isa < RT_ISA_COUNT; isa++)
        if (rt_isa_available(isa))
            json_array_append_new(isas, json_string(rt_isa_name(isa)));
    const struct {
        const char *name;
        json_t *value;
    } entries[] = {
        {"version", json_string(rt_version())},
        {"numerics", json_loads(numerics, JSON_DECODE_ANY, NULL)},
        {"compiler", json_string(COMPILER)},
        {"processor", json_string(machine->processor)},
        {"cores", json_integer(machine->cores)},
        {"hardware_threads", json_integer(machine->hardware_threads)},
        {"numa_nodes", json_integer(machine->numa_nodes)},
        {"l1_kib", json_integer((json_int_t)(machine->l1_bytes >> 10))},
        {"l2_kib", json_integer((json_int_t)(machine->l2_bytes >> 10))},
        {"l3_kib", json_integer((json_int_t)(machine->l3_bytes >> 10))},
        {"memory_mib", json_integer((json_int_t)(machine->memory_bytes >> 20))},
        {"devices", json_pack("[s]", "cpu")},
        {"isas", isas},
        {"isa", json_string(rt_isa_name(execution->isa))},
        {"threads", json_integer(execution->threads)},
    };
    for (size_t i = 0; i < RT_COUNT_OF(entries); i++) {
        if (!r->json) {
            printf("%-17s", entries[i].name);
            print_value(entries[i].value);
            putchar('\n');
        }
        json_object_set_new(facts, entries[i].name, entries[i].value);
    }
    if (r->json)
        return print_json(facts);
    json_decref(facts);
    return RT_OK;
}

const command info_command = {
    .name = "info",
    .summary = "Describe this build and this machine",
    .details = "`isa` and `threads` are what the other commands would use with the same options.",
    .takes = TAKES_EXECUTION | TAKES_JSON,
    .run = info};
