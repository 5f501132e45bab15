/* `info`: the build, the machine, and each rank's place. */
#include "ranks/ranks.h"
#include "support/report.h"

static rt_status info(request *r, const rt_context *context)
{
    enum { NAME_WIDTH = 17 };
    json_auto_t *facts = rt_machine_json(context, mpi_library().text), *places = NULL;
    if (r->mpi)
        RT_TRY(list_places(&places, context));
    if (r->json && places)
        json_object_set(facts, "places", places);
    if (r->json)
        return print_json(json_incref(facts));
    RT_TRY(print_members(json_incref(facts), NAME_WIDTH));
    for (size_t rank = 0; rank < json_array_size(places); rank++) {
        const char *host = NULL, *device = NULL;
        int threads = 0;
        json_unpack(json_array_get(places, rank), "{ss si ss}", "host", &host, "threads", &threads,
                    "device", &device);
        printf("rank %-*zu %s, %d thread%s, %s\n", NAME_WIDTH - 5, rank, host, threads,
               rt_plural(threads), device);
    }
    return RT_OK;
}

const command info_command = {
    .name = "info",
    .summary = "Describe this build and this machine",
    .details = "`device`, `isa` and `threads` are what the other "
               "commands would use with the same options. With --mpi, each rank's place follows.",
    .takes = TAKES_EXECUTION | TAKES_JSON | TAKES_MPI,
    .run = info};
