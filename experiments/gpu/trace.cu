#include "runtime/device/cuda/launch.cuh"
#include "trace.h"

extern "C" {
#include "support.h"
}

#include <cupti.h>
#include <cxxabi.h>
#include <map>
#include <regex>
#include <string>

namespace
{

constexpr CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET,
                                        CUPTI_ACTIVITY_KIND_RUNTIME};

struct total {
    double count, nanoseconds, bytes;
};

using totals = std::map<std::string, total>;
totals on_device, on_host;

void must_trace(CUptiResult result)
{
    const char *text = "";
    if (result != CUPTI_SUCCESS && cuptiGetResultString(result, &text) == CUPTI_SUCCESS)
        must(RT_FAIL(RT_ERROR_DEVICE, "cannot trace the GPU: %s", text));
}

template <class Record> void add(total *to, const Record *record, uint64_t bytes = 0)
{
    *to = {to->count + 1, to->nanoseconds + (double)(record->end - record->start),
           to->bytes + (double)bytes};
}

void note(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const auto *kernel = reinterpret_cast<const CUpti_ActivityKernel9 *>(record);
        add(&on_device[kernel->name], kernel);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const auto *copy = reinterpret_cast<const CUpti_ActivityMemcpy6 *>(record);
        const bool sent = copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
        add(&on_device[sent ? "copy to the device" : "copy to the host"], copy, copy->bytes);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        add(&on_device["clear"], reinterpret_cast<const CUpti_ActivityMemset4 *>(record));
    } else {
        const auto *call = reinterpret_cast<const CUpti_ActivityAPI *>(record);
        const char *name = "";
        must_trace(cuptiGetCallbackName(CUPTI_CB_DOMAIN_RUNTIME_API, call->cbid, &name));
        add(&on_host[name], call);
    }
}

void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *buffer = static_cast<uint8_t *>(malloc(*bytes = size_t{16} << 20));
    *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t bytes)
{
    for (CUpti_Activity *record = nullptr;
         cuptiActivityGetNextRecord(buffer, bytes, &record) == CUPTI_SUCCESS;)
        note(record);
    free(buffer);
}

/* Without its namespaces and parameters, or the version of a call. */
std::string plain_name(const std::string &symbol)
{
    static const std::regex clutter(
        R"(^void |\w+::|\(anonymous namespace\)::|\(\w+\)(?=\d)|_v\d+$)");
    char *demangled = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
    const std::string name = std::regex_replace(demangled ? demangled : symbol, clutter, "");
    free(demangled);
    return name.substr(0, name.find('('));
}

json_t *take(totals *found, double repeats)
{
    json_t *events = json_object();
    for (const auto &[symbol, t] : *found) {
        json_t *event =
            json_pack("{sf sf}", "count", t.count / repeats, "us", t.nanoseconds / 1e3 / repeats);
        if (t.bytes > 0)
            json_object_set_new(event, "bytes", json_real(t.bytes / repeats));
        json_object_set_new(events, plain_name(symbol).c_str(), event);
    }
    found->clear();
    return events;
}

} // namespace

void begin_trace()
{
    must_trace(cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    for (const CUpti_ActivityKind kind : kinds)
        must_trace(cuptiActivityEnable(kind));
}

json_t *end_trace(size_t repeats)
{
    for (const CUpti_ActivityKind kind : kinds)
        must_trace(cuptiActivityDisable(kind));
    must(rt::checked(cudaDeviceSynchronize()));
    must_trace(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    return json_pack("{so so}", "device", take(&on_device, (double)repeats), "host",
                     take(&on_host, (double)repeats));
}
