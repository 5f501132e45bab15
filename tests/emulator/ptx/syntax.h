/* PTX text as functions and statements. Nothing here knows what an instruction means. */
#ifndef EMULATOR_PTX_SYNTAX_H
#define EMULATOR_PTX_SYNTAX_H

#include <map>
#include <string_view>
#include <vector>

namespace emulator::ptx
{

/* The registers, constants or symbols of `a`, `{a, b}`, `(a, b)`, `a|b` or `[a+offset]`. */
using operand = std::vector<std::string_view>;

/* A parameter, or an array in local memory. */
struct variable {
    std::string_view name;
    size_t bytes, alignment;
};

struct statement {
    std::string_view text;
    std::string_view guard; /* a predicate, or empty */
    bool negated;
    std::vector<std::string_view> opcode; /* parted at the dots */
    std::vector<operand> operands;

    /* A statement without an opcode is one of these. */
    std::string_view label;
    variable declared;
};

struct function {
    std::vector<variable> results, parameters;
    unsigned most_threads; /* by .maxntid, or 0 */
    std::vector<statement> body;
};

using module = std::map<std::string_view, function>;

/* The module borrows the text. Throws a `fault` at what it does not know. */
module parse(std::string_view text);

} // namespace emulator::ptx

#endif
