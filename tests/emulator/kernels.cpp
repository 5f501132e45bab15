/* The kernels of the program. nvcc's start-up code registers each object's fat binary, which holds
 * its PTX as text, and then each kernel's name. Both are read when they are first launched. */
#include "ptx/program.h"

#include <algorithm>
#include <cfenv>
#include <cstring>
#include <cxxabi.h>
#include <deque>
#include <memory>
#include <optional>
#include <sstream>

namespace emulator
{
namespace
{

/* As in the toolkit's fatbinary_section.h, and what that points to. */
struct fat_binary {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
};

struct fat_binary_wrapper {
    int32_t magic, version;
    const fat_binary *binary;
};

struct object_file {
    const fat_binary *binary;
    std::optional<ptx::module> functions;
};

struct known_kernel {
    object_file *object;
    const char *name;
    std::optional<ptx::program> program;
    std::string refusal; /* why there is no program */
    kernel_costs costs;
};

/* They are filled before this file's own statics are made, and read after those have gone. */
struct registry {
    std::deque<object_file> objects;
    std::map<const void *, known_kernel> kernels;
};

registry &registered()
{
    static auto *const all = new registry;
    return *all;
}

std::vector<const void *> barriers;
size_t removed_barrier;

std::string_view ptx_in(const fat_binary *binary)
{
    const std::string_view bytes(reinterpret_cast<const char *>(binary) + binary->header_bytes,
                                 binary->bytes);
    const size_t start = bytes.find("\n.target sm_");
    if (start == std::string_view::npos)
        throw fault("this build has no PTX; see CMAKE_CUDA_ARCHITECTURES");
    return bytes.substr(start, bytes.find('\0', start) - start);
}

known_kernel &assembled(const void *handle)
{
    known_kernel &kernel = registered().kernels.at(handle);
    try {
        if (!kernel.object->functions)
            kernel.object->functions = ptx::parse(ptx_in(kernel.object->binary));
        if (!kernel.program)
            kernel.program = ptx::assemble(*kernel.object->functions, kernel.name);
    } catch (const fault &f) {
        kernel.refusal = f.what();
    }
    return kernel;
}

/* As in `add_rows<1>`, without namespaces or parameters. */
std::string short_name(const char *mangled)
{
    const std::unique_ptr<char, void (*)(void *)> whole(
        abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), free);
    std::string name = whole ? whole.get() : mangled;
    for (const std::string_view noise :
         {"(anonymous namespace)::", "void ", "rt::", "rs::", "(rt_sum_type)"})
        for (size_t at = 0; (at = name.find(noise)) != std::string::npos;)
            name.erase(at, noise.size());
    return name.substr(0, name.find('('));
}

} // namespace

bool prepare_launch(launch *call, const void *handle, void *const *arguments)
{
    known_kernel &kernel = assembled(handle);
    call->costs = &kernel.costs;
    if (!kernel.program) /* running it tells why */
        return true;
    for (const ptx::extent parameter : kernel.program->parameters) {
        call->parameters.resize(parameter.offset + parameter.bytes);
        memcpy(&call->parameters[parameter.offset], *arguments++, parameter.bytes);
    }
    return call->threads <= kernel.program->most_threads;
}

std::string run_kernel(const void *handle, const launch &call)
{
    const known_kernel &kernel = registered().kernels.at(handle);
    call.costs->launches++;
    call.costs->blocks += call.blocks;
    std::string failure = kernel.refusal;
    fenv_t host_state;
    fegetenv(&host_state);
    fesetenv(FE_DFL_ENV);
    try {
        if (kernel.program)
            ptx::run(*kernel.program, call);
    } catch (const fault &f) {
        failure = f.what();
    }
    fesetenv(&host_state);
    return failure.empty() ? "" : "in " + short_name(kernel.name) + ", " + failure;
}

void forget_barriers(size_t removed)
{
    barriers.clear();
    removed_barrier = removed;
}

size_t barriers_reached()
{
    return barriers.size();
}

bool is_removed(const void *barrier)
{
    const auto number =
        (size_t)(std::find(barriers.begin(), barriers.end(), barrier) - barriers.begin()) + 1;
    if (number > barriers.size())
        barriers.push_back(barrier);
    return number == removed_barrier;
}

std::string report_on_kernels()
{
    std::ostringstream out;
    for (const auto &[handle, kernel] : registered().kernels) {
        const kernel_costs &c = kernel.costs;
        if (c.launches > 0)
            out << (out.tellp() > 0 ? ",\n" : "\n") << R"({"name": ")" << short_name(kernel.name)
                << R"(", "launches": )" << c.launches << R"(, "blocks": )" << c.blocks
                << R"(, "instructions": )" << c.instructions << R"(, "shared_accesses": )"
                << c.loads_and_stores.instructions << R"(, "shared_access_passes": )"
                << c.loads_and_stores.passes << R"(, "shared_atomics": )" << c.atomics.instructions
                << R"(, "shared_atomic_passes": )" << c.atomics.passes << "}";
    }
    return out.str();
}

} // namespace emulator

/* NOLINTBEGIN(bugprone-reserved-identifier): nvcc's code calls these. Arguments of no use here are
 * left out. */
extern "C" {

void *__cudaRegisterFatBinary(const emulator::fat_binary_wrapper *wrapper)
{
    return &emulator::registered().objects.emplace_back(emulator::object_file{wrapper->binary, {}});
}

void __cudaRegisterFunction(emulator::object_file *object, const void *handle, const char *name)
{
    emulator::registered().kernels[handle] = {object, name, {}, {}, {}};
}

void __cudaRegisterFatBinaryEnd()
{
}

void __cudaUnregisterFatBinary()
{
}

/* Only <<<>>> and managed variables come to these, and the libraries have neither. */
void __cudaPopCallConfiguration()
{
    abort();
}

void __cudaInitModule() __attribute__((alias("__cudaPopCallConfiguration")));
void __cudaGetKernel() __attribute__((alias("__cudaPopCallConfiguration")));
void __cudaLaunchKernel() __attribute__((alias("__cudaPopCallConfiguration")));
}
/* NOLINTEND(bugprone-reserved-identifier) */
