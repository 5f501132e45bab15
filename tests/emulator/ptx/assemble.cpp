/* Resolves a kernel's names. Each call is replaced by its callee's body. Nothing may recurse, so a
 * function's registers and local arrays have one place, whoever calls it. */
#include "ptx/types.h"

#include <set>
#include <unordered_map>

namespace emulator::ptx
{
namespace
{

struct symbol {
    space where;
    size_t offset;
};

/* The names in one copy of a function's body. */
struct scope {
    const function *of;
    std::map<std::string_view, symbol> symbols;
    std::map<std::string_view, size_t> labels; /* the empty one is the body's end */
    std::vector<std::pair<size_t, std::string_view>> branches;
};

size_t place(size_t *used, const variable &v)
{
    const size_t offset = (*used + v.alignment - 1) / v.alignment * v.alignment;
    *used = offset + v.bytes;
    return offset;
}

/* Floats are written by their bits, as in 0f3F800000. */
uint64_t literal(std::string_view word)
{
    const bool is_float = word.starts_with("0f") || word.starts_with("0d");
    return std::stoull(std::string(word.substr(is_float ? 2 : 0)), nullptr, is_float ? 16 : 0);
}

class assembler
{
  public:
    program made = {.code = {}, .constants = {}, .registers = fixed_registers};

    assembler(const module &all, const function &kernel) : functions(all)
    {
        scope names = {&kernel};
        size_t used = 0;
        for (const variable &v : kernel.parameters) {
            made.parameters.push_back({place(&used, v), v.bytes});
            names.symbols[v.name] = {space::parameter, made.parameters.back().offset};
        }
        made.most_threads = kernel.most_threads ? kernel.most_threads : most_block_threads;
        add_body(names);
        made.code.push_back({.run = nullptr, .kind = flow::exit, .source = &kernel.body.back()});
        place(&made.frame_bytes, {"", 0, widest_access});
    }

  private:
    const module &functions;
    std::set<const function *> open;
    std::map<const function *, std::unordered_map<std::string_view, uint32_t>> registers;
    std::map<const statement *, size_t> locals;
    std::map<uint64_t, uint32_t> constants;

    slot constant(uint64_t value)
    {
        const auto [found, is_new] = constants.try_emplace(value, made.constants.size());
        if (is_new)
            made.constants.emplace_back().fill(value);
        return {1, found->second};
    }

    slot resolve(const scope &names, std::string_view word)
    {
        static const std::map<std::string_view, uint32_t> fixed = {{"%tid.x", thread_x},
                                                                   {"%ntid.x", threads_x},
                                                                   {"%ctaid.x", block_x},
                                                                   {"%nctaid.x", blocks_x}};
        if (word[0] == '-' || isdigit(word[0]) != 0)
            return constant(literal(word));
        if (fixed.contains(word))
            return {0, fixed.at(word)};
        if (names.symbols.contains(word))
            return constant(names.symbols.at(word).offset);
        if (word == "rs_shared_words")
            return constant(0);
        const bool is_own = isdigit(word.back()) != 0 || word.starts_with("%SP") || word == "%tmp";
        if (word[0] != '%' || !is_own)
            throw fault("the emulator does not know " + std::string(word));
        const auto [found, is_new] = registers[names.of].try_emplace(word, made.registers);
        made.registers += is_new ? 1 : 0;
        return {0, found->second};
    }

    void add_operands(instruction *in, const scope &names, const operand &words)
    {
        for (const std::string_view word : words)
            in->operands.at(in->count++) = resolve(names, word);
    }

    /* A call's parameters are in local memory, and only a kernel's own are not. */
    static space space_of(const statement &s, const scope &names, std::string_view base)
    {
        if (has(s, "param"))
            return names.symbols.contains(base) ? names.symbols.at(base).where : space::parameter;
        return has(s, "global")   ? space::global
               : has(s, "shared") ? space::shared
               : has(s, "local")  ? space::local
                                  : space::generic;
    }

    void describe_access(instruction *in, const scope &names, const statement &s)
    {
        const operand &address = s.operands.at(s.opcode[0] == "st" ? 0 : 1);
        in->run = access_for(s);
        in->where = space_of(s, names, address[0]);
        in->offset = address.size() > 1 ? (int64_t)literal(address[1]) : 0;
        add_operands(in, names, {address[0]});
        for (const operand &words : s.operands)
            if (&words != &address)
                add_operands(in, names, words);
    }

    void add_instruction(scope &names, const statement &s)
    {
        const std::string_view name = s.opcode[0];
        instruction in = {.is_guarded = !s.guard.empty(), .negated = s.negated, .source = &s};
        if (in.is_guarded)
            in.guard = resolve(names, s.guard);
        if (name == "bra" || name == "ret") {
            in.kind = flow::branch;
            names.branches.emplace_back(made.code.size(), name == "bra" ? s.operands[0][0] : "");
        } else if (name == "bar" && has(s, "sync") && s.operands == std::vector<operand>{{"0"}}) {
            in.kind = flow::barrier;
        } else if (name == "ld" || name == "st" || name == "atom") {
            describe_access(&in, names, s);
        } else {
            in.kind = name == "shfl" || name == "vote" ? flow::exchange : flow::plain;
            in.run = in.kind == flow::plain ? arithmetic_for(s) : exchange_for(s);
            for (const operand &words : s.operands)
                add_operands(&in, names, words);
        }
        if (!in.run && (in.kind == flow::plain || in.kind == flow::exchange))
            throw fault("the emulator does not know `" + std::string(s.text) + "`");
        made.code.push_back(in);
    }

    /* call (results), callee, (arguments) */
    void add_call(const scope &caller, const statement &s)
    {
        const size_t at = functions.contains(s.operands[0].at(0)) ? 0 : 1;
        const auto callee = functions.find(s.operands.at(at).at(0));
        if (callee == functions.end() || open.contains(&callee->second) || !s.guard.empty())
            throw fault("the emulator cannot follow `" + std::string(s.text) + "`");
        scope names = {&callee->second};
        for (size_t r = 0; r < names.of->results.size(); r++)
            names.symbols[names.of->results[r].name] = caller.symbols.at(s.operands[0].at(r));
        for (size_t p = 0; p < names.of->parameters.size(); p++)
            names.symbols[names.of->parameters[p].name] =
                caller.symbols.at(s.operands[at + 1].at(p));
        add_body(names);
    }

    void add_body(scope &names)
    {
        open.insert(names.of);
        for (const statement &s : names.of->body) {
            if (!s.label.empty()) {
                names.labels[s.label] = made.code.size();
            } else if (s.opcode.empty()) {
                if (!locals.contains(&s))
                    locals[&s] = place(&made.frame_bytes, s.declared);
                names.symbols[s.declared.name] = {space::local, locals[&s]};
            } else if (s.opcode[0] == "call") {
                add_call(names, s);
            } else {
                add_instruction(names, s);
            }
        }
        names.labels[""] = made.code.size();
        for (const auto &[from, label] : names.branches)
            made.code[from].offset = (int64_t)names.labels.at(label);
        open.erase(names.of);
    }
};

} // namespace

program assemble(const module &functions, std::string_view kernel)
{
    return assembler(functions, functions.at(kernel)).made;
}

} // namespace emulator::ptx
