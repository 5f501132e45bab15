/* Device memory is one mapping, which is closed to all access while the host runs. */
#include "machine.h"

#include <cstring>
#include <map>
#include <sys/mman.h>

namespace emulator
{
namespace
{

constexpr size_t alignment = 256; /* as CUDA's; also the least gap between arrays */

struct array {
    size_t bytes;
    int gpu;
};

std::map<size_t, array> arrays; /* by offset */
size_t used_bytes, reach, accessors;

char *base()
{
    static void *const mapping = mmap(nullptr, most_memory_bytes, PROT_NONE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return static_cast<char *>(mapping);
}

size_t offset_of(const void *memory)
{
    return (uintptr_t)memory - (uintptr_t)base();
}

size_t after(size_t offset, size_t bytes)
{
    return (offset + bytes + 2 * alignment - 1) / alignment * alignment;
}

} // namespace

memory_access::memory_access()
{
    if (accessors++ == 0)
        mprotect(base(), reach, PROT_READ | PROT_WRITE);
}

memory_access::~memory_access()
{
    if (--accessors == 0)
        mprotect(base(), reach, PROT_NONE);
}

span device_memory()
{
    return {base(), most_memory_bytes};
}

size_t allocated_bytes()
{
    return used_bytes;
}

size_t live_allocations()
{
    return arrays.size();
}

void *allocate_bytes(size_t bytes, int gpu)
{
    size_t offset = alignment;
    for (const auto &[start, taken] : arrays) {
        if (after(offset, bytes) <= start)
            break;
        offset = after(start, taken.bytes);
    }
    if (after(offset, bytes) > most_memory_bytes)
        return nullptr;
    reach = std::max(reach, after(offset, bytes));
    arrays[offset] = {bytes, gpu};
    used_bytes += bytes;
    char *memory = base() + offset;
    note_allocation({memory, bytes}, true);
    const memory_access open;
    return memset(memory, rubbish, bytes);
}

bool free_bytes(void *memory)
{
    const auto found = arrays.find(offset_of(memory));
    if (found == arrays.end())
        return false;
    note_allocation({static_cast<char *>(memory), found->second.bytes}, false);
    used_bytes -= found->second.bytes;
    arrays.erase(found);
    return true;
}

bool is_allocated(const void *memory, size_t bytes)
{
    auto found = arrays.upper_bound(offset_of(memory));
    if (found == arrays.begin())
        return false;
    --found;
    return span{base() + found->first, found->second.bytes}.holds(memory, bytes);
}

int holder_of(const void *allocated)
{
    return std::prev(arrays.upper_bound(offset_of(allocated)))->second.gpu;
}

} // namespace emulator
