/* PTX's types and modifiers, as C++ has them. */
#ifndef EMULATOR_PTX_TYPES_H
#define EMULATOR_PTX_TYPES_H

#include "ptx/program.h"

#include <algorithm>

namespace emulator::ptx
{

template <class T> T value_of(uint64_t bits)
{
    if constexpr (std::is_same_v<T, double>)
        return std::bit_cast<double>(bits);
    else if constexpr (std::is_same_v<T, float>)
        return std::bit_cast<float>((uint32_t)bits);
    else
        return (T)bits;
}

/* A signed integer is extended, as a wider register may receive it. */
template <class T> uint64_t bits_of(T value)
{
    if constexpr (std::is_same_v<T, double>)
        return std::bit_cast<uint64_t>(value);
    else if constexpr (std::is_same_v<T, float>)
        return std::bit_cast<uint32_t>(value);
    else
        return (uint64_t)value;
}

inline bool has(const statement &s, std::string_view modifier)
{
    return std::find(s.opcode.begin() + 1, s.opcode.end(), modifier) != s.opcode.end();
}

/* These call `choose` with a zero of the named type. If there is none, they return NULL. */

template <class Choose> operation with_integer(std::string_view type, Choose choose)
{
    const bool is_signed = type[0] == 's';
    const std::string_view bits =
        is_signed || type[0] == 'u' || type[0] == 'b' ? type.substr(1) : "";
    return bits == "8"    ? (is_signed ? choose(int8_t{}) : choose(uint8_t{}))
           : bits == "16" ? (is_signed ? choose(int16_t{}) : choose(uint16_t{}))
           : bits == "32" ? (is_signed ? choose(int32_t{}) : choose(uint32_t{}))
           : bits == "64" ? (is_signed ? choose(int64_t{}) : choose(uint64_t{}))
                          : nullptr;
}

template <class Choose> operation with_float(std::string_view type, Choose choose)
{
    return type == "f32" ? choose(float{}) : type == "f64" ? choose(double{}) : nullptr;
}

template <class Choose> operation with_type(std::string_view type, Choose choose)
{
    return type[0] == 'f' ? with_float(type, choose) : with_integer(type, choose);
}

} // namespace emulator::ptx

#endif
