#include "ptx/syntax.h"

#include "machine.h"

#include <cctype>

namespace emulator::ptx
{
namespace
{

/* A token is a word, such as `ld.global.u32`, `%r1` or `-8`, or else one mark. */
class tokens
{
  public:
    explicit tokens(std::string_view text) : rest(text)
    {
        next();
    }

    /* Empty at the end. */
    std::string_view peek() const
    {
        return current;
    }

    std::string_view take()
    {
        if (current.empty())
            throw fault("the PTX ends too soon");
        return next();
    }

    bool skip(std::string_view token)
    {
        return current == token && !take().empty();
    }

    void skip_through(std::string_view token)
    {
        while (take() != token) {
        }
    }

    size_t take_number()
    {
        return std::stoul(std::string(take()));
    }

  private:
    std::string_view current, rest;

    static bool is_in_word(char c)
    {
        return isalnum(c) != 0 || std::string_view("_$%.-").find(c) != std::string_view::npos;
    }

    std::string_view next()
    {
        const std::string_view taken = current;
        while (!rest.empty() && (isspace(rest[0]) != 0 || rest.starts_with("//")))
            rest.remove_prefix(rest[0] == '/' ? std::min(rest.find('\n'), rest.size()) : 1);
        size_t length = rest.empty() ? 0 : 1;
        while (length < rest.size() && is_in_word(rest[0]) && is_in_word(rest[length]))
            length++;
        current = rest.substr(0, length);
        rest.remove_prefix(length);
        return taken;
    }
};

/* What follows .param or .local, as in `.align 8 .b8 name[16]`. */
variable parse_variable(tokens &in)
{
    const size_t alignment = in.skip(".align") ? in.take_number() : 0;
    const size_t size = std::stoul(std::string(in.take().substr(2))) / 8;
    variable v = {in.take(), size, std::max(alignment, size)};
    if (in.skip("[")) {
        v.bytes *= in.take_number();
        in.skip_through("]");
    }
    return v;
}

std::vector<variable> parse_parameters(tokens &in)
{
    std::vector<variable> list;
    if (!in.skip("("))
        return list;
    for (; in.skip(".param"); in.skip(","))
        list.push_back(parse_variable(in));
    in.skip_through(")");
    return list;
}

operand parse_operand(tokens &in)
{
    operand words;
    if (in.skip("{") || in.skip("(") || in.skip("[")) {
        while (!in.skip("}") && !in.skip(")") && !in.skip("]"))
            if (!in.skip(",") && !in.skip("+"))
                words.push_back(in.take());
        return words;
    }
    do
        words.push_back(in.take());
    while (in.skip("|"));
    return words;
}

statement parse_statement(tokens &in)
{
    statement s = {};
    const char *const start = in.peek().data();
    if (in.skip("@")) {
        s.negated = in.skip("!");
        s.guard = in.take();
    }
    std::string_view word = in.take();
    if (in.skip(":")) {
        s.label = word;
        return s;
    }
    for (size_t dot = 0; dot != std::string_view::npos; word.remove_prefix(dot + 1)) {
        dot = word.find('.');
        s.opcode.push_back(word.substr(0, dot));
    }
    for (; in.peek() != ";"; in.skip(","))
        s.operands.push_back(parse_operand(in));
    s.text = {start, in.take().data()};
    return s;
}

/* Registers need no declaring here. An inner block only gives new meanings to old names. */
std::vector<statement> parse_body(tokens &in)
{
    std::vector<statement> body;
    for (size_t depth = 1; depth > 0;) {
        if (in.skip("{")) {
            depth++;
        } else if (in.skip("}")) {
            depth--;
        } else if (in.skip(".reg") || in.skip(".pragma")) {
            in.skip_through(";");
        } else if (in.skip(".param") || in.skip(".local")) {
            body.emplace_back().declared = parse_variable(in);
            in.skip_through(";");
        } else {
            body.push_back(parse_statement(in));
        }
    }
    return body;
}

void parse_function(module &functions, tokens &in)
{
    function f = {};
    f.results = parse_parameters(in);
    const std::string_view name = in.take();
    f.parameters = parse_parameters(in);
    while (!in.skip("{")) {
        if (in.skip(";")) /* only declared */
            return;
        if (in.take() == ".maxntid")
            f.most_threads = (unsigned)in.take_number();
    }
    f.body = parse_body(in);
    functions[name] = std::move(f);
}

} // namespace

/* Variables outside functions are passed over, so a kernel that names one is refused. */
module parse(std::string_view text)
{
    module functions;
    for (tokens in(text); !in.peek().empty();) {
        const std::string_view word = in.take();
        if (word == ".entry" || word == ".func")
            parse_function(functions, in);
    }
    return functions;
}

} // namespace emulator::ptx
