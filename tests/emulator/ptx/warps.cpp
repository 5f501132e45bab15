/* The order of execution. Blocks run one after another, and a block's warps in turns, all at
 * random.
 *
 * Lanes that part at a branch become two paths. The path that is furthest back runs first, so they
 * join again where the branches do. */
#include "ptx/program.h"

#include <algorithm>
#include <numeric>

namespace emulator::ptx
{
namespace
{

constexpr unsigned longest_turn = 4096; /* in instructions */

struct path {
    uint32_t at;
    mask lanes;
};

class warp
{
  public:
    warp_state state;

    void start()
    {
        paths = {{0, all_lanes}};
        waiting = {};
    }

    bool is_ready() const
    {
        return !paths.empty();
    }

    /* Once it is not ready: where some lanes wait. It has no lanes if all have ended. */
    path waits() const
    {
        return waiting;
    }

    void pass_barrier()
    {
        add({waiting.at + 1, all_lanes});
        waiting = {};
    }

    /* Runs about so many instructions, or until all lanes wait or end. */
    void run(const program &kernel, unsigned turn)
    {
        unsigned done = 0;
        while (done < turn && !paths.empty()) {
            path p = paths.back();
            paths.pop_back();
            do {
                current = &kernel.code[p.at];
                step(&p, *current);
            } while (++done < turn && p.lanes != 0 && (paths.empty() || p.at < paths.back().at));
            add(p);
        }
        state.of->costs->instructions += done;
    }

    static inline const instruction *current;

  private:
    std::vector<path> paths; /* the furthest back is last */
    path waiting = {};       /* at an exchange or a barrier */

    void add(path p)
    {
        if (p.lanes == 0)
            return;
        const auto place =
            std::find_if(paths.begin(), paths.end(), [p](path q) { return q.at <= p.at; });
        if (place != paths.end() && place->at == p.at)
            place->lanes |= p.lanes;
        else
            paths.insert(place, p);
    }

    /* Returns whether the whole warp has now come. */
    bool meet(path *p, mask lanes)
    {
        if (waiting.lanes != 0 && waiting.at != p->at)
            throw fault("has lanes here that others never reach, as they wait elsewhere");
        waiting = {p->at, waiting.lanes | lanes};
        *p = {p->at + 1, p->lanes & ~lanes};
        return waiting.lanes == all_lanes;
    }

    void step(path *p, const instruction &in)
    {
        running.thread = state.first_thread;
        const mask lanes = !in.is_guarded ? p->lanes
                           : in.negated   ? p->lanes & ~lanes_where(state[in.guard])
                                          : p->lanes & lanes_where(state[in.guard]);
        if (lanes == 0 || (in.kind == flow::barrier && is_removed(&in))) {
            p->at++;
        } else if (in.kind == flow::plain) {
            in.run(state, in, lanes);
            p->at++;
        } else if (in.kind == flow::branch && lanes == p->lanes) {
            p->at = (uint32_t)in.offset;
        } else if (in.kind == flow::branch) {
            add({(uint32_t)in.offset, lanes});
            *p = {p->at + 1, p->lanes & ~lanes};
        } else if (in.kind == flow::exit) {
            p->lanes = 0;
        } else if (meet(p, lanes) && in.kind == flow::exchange) {
            in.run(state, in, all_lanes);
            p->lanes = all_lanes;
            waiting = {};
        }
    }
};

/* Returns once every warp waits or has ended. */
void run_in_turns(std::vector<warp> &warps, const program &kernel)
{
    std::vector<warp *> ready;
    ready.reserve(warps.size());
    for (warp &w : warps)
        ready.push_back(&w);
    while (!ready.empty()) {
        std::swap(ready[random_below((unsigned)ready.size())], ready.back());
        ready.back()->run(kernel, 1 + random_below(longest_turn));
        if (!ready.back()->is_ready())
            ready.pop_back();
    }
}

/* Returns false if the block has ended instead. */
bool pass_barrier(std::vector<warp> &warps, const program &kernel)
{
    const auto some = std::find_if(warps.begin(), warps.end(),
                                   [](const warp &w) { return w.waits().lanes != 0; });
    if (some == warps.end())
        return false;
    const uint32_t at = some->waits().at;
    warp::current = &kernel.code[at];
    running.thread = some->state.first_thread + std::countr_zero(some->waits().lanes);
    for (warp &w : warps) {
        if (w.waits().lanes != all_lanes || w.waits().at != at)
            throw fault("waits where others never reach");
        w.pass_barrier();
    }
    running.now++;
    return true;
}

void run_block(std::vector<warp> &warps, const program &kernel, const launch &call)
{
    running.block_began = ++running.now;
    begin_shared_memory(call.shared_bytes);
    for (warp &w : warps) {
        row *const registers = w.state.rows[0];
        std::iota(registers[thread_x].begin(), registers[thread_x].end(), w.state.first_thread);
        registers[threads_x].fill(call.threads);
        registers[block_x].fill(running.block);
        registers[blocks_x].fill(call.blocks);
        w.start();
    }
    do
        run_in_turns(warps, kernel);
    while (pass_barrier(warps, kernel));
}

} // namespace

void run(const program &kernel, const launch &call)
{
    /* These keep what earlier launches left, as a device's would. */
    static std::vector<row> registers;
    static std::vector<char> frames;
    std::vector<warp> warps(call.threads / warp_lanes);
    registers.resize(std::max(registers.size(), warps.size() * kernel.registers));
    frames.resize(std::max(frames.size(), call.threads * kernel.frame_bytes), rubbish);
    for (unsigned w = 0; w < warps.size(); w++)
        warps[w].state = {
            {&registers[w * kernel.registers], const_cast<row *>(kernel.constants.data())},
            frames.data() + w * warp_lanes * kernel.frame_bytes,
            kernel.frame_bytes,
            w * warp_lanes,
            &call};

    std::vector<unsigned> blocks(call.blocks);
    std::iota(blocks.begin(), blocks.end(), 0);
    std::shuffle(blocks.begin(), blocks.end(), random_source);
    running.launch_began = ++running.now;
    try {
        for (const unsigned block : blocks) {
            running.block = block;
            run_block(warps, kernel, call);
        }
    } catch (const fault &f) {
        throw fault("thread " + std::to_string(running.thread) + " of block " +
                    std::to_string(running.block) + " " + f.what() + ", at `" +
                    std::string(warp::current->source->text) + "`");
    }
}

} // namespace emulator::ptx
