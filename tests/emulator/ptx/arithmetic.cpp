/* The instructions that work within each lane, as "Parallel Thread Execution ISA" defines them.
 *
 * Floats have only the operations that IEEE 754 rounds correctly, to nearest, and unfused. Which
 * NaN they give is left to the host. */
#include "ptx/types.h"

#include <cmath>
#include <functional>
#include <limits>

namespace emulator::ptx
{
namespace
{

__extension__ using int128 = __int128;
__extension__ using uint128 = unsigned __int128;

template <class T> constexpr unsigned width = 8 * sizeof(T);

template <class Rule, class... Inputs, size_t... k>
void apply(const warp_state &warp, const instruction &in, mask lanes,
           std::index_sequence<k...> /*unused*/)
{
    const std::array<const row *, sizeof...(k)> inputs = {&warp[in.operands[k + 1]]...};
    row results;
    for (unsigned lane = 0; lane < warp_lanes; lane++)
        results[lane] = bits_of(Rule{}(value_of<Inputs>((*inputs[k])[lane])...));
    warp.write(in.operands[0], results, lanes);
}

template <class Rule, class Result, class... Inputs>
operation bind(Result (Rule::* /*unused*/)(Inputs...) const)
{
    return [](const warp_state &warp, const instruction &in, mask lanes) {
        apply<Rule, Inputs...>(warp, in, lanes, std::index_sequence_for<Inputs...>{});
    };
}

/* The instruction that follows a lambda in every lane. Idle lanes give it rubbish. */
template <class Rule> operation each(Rule /*unused*/)
{
    return bind(&Rule::operator());
}

operation named(std::string_view name,
                std::initializer_list<std::pair<std::string_view, operation>> choices)
{
    for (const auto &[own, run] : choices)
        if (own == name)
            return run;
    return nullptr;
}

/* ---- Integers ---- */

uint64_t low_bits(unsigned count)
{
    return count < 64 ? (uint64_t{1} << count) - 1 : UINT64_MAX;
}

uint64_t insert_field(uint64_t field, uint64_t into, uint8_t position, uint8_t length)
{
    return position < 64 ? into ^ ((into ^ field << position) & low_bits(length) << position)
                         : into;
}

uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selectors)
{
    const uint64_t bytes = (uint64_t)high << 32 | low;
    uint32_t result = 0;
    for (unsigned b = 0; b < 4; b++, selectors >>= 4) {
        const auto byte = (int8_t)(bytes >> 8 * (selectors & 7));
        result |= (uint32_t)(uint8_t)((selectors & 8) != 0 ? byte >> 7 : byte) << 8 * b;
    }
    return result;
}

uint32_t reverse_bits(uint32_t a)
{
    uint32_t result = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        result |= (a >> bit & 1) << (31 - bit);
    return result;
}

/* Those whose low bits depend only on the inputs' low bits, and so serve every width and sign. */
operation modular(std::string_view name)
{
    using T = uint64_t;
    return named(name,
                 {
                     {"mov", each([](T a) { return a; })},
                     {"selp", each([](T a, T b, T holds) { return b ^ ((a ^ b) & -(holds & 1)); })},
                     {"add", each([](T a, T b) { return a + b; })},
                     {"sub", each([](T a, T b) { return a - b; })},
                     {"neg", each([](T a) { return -a; })},
                     {"mul.lo", each([](T a, T b) { return a * b; })},
                     {"mad.lo", each([](T a, T b, T c) { return a * b + c; })},
                     {"and", each([](T a, T b) { return a & b; })},
                     {"or", each([](T a, T b) { return a | b; })},
                     {"xor", each([](T a, T b) { return a ^ b; })},
                     {"not", each([](T a) { return ~a; })},
                     {"shl", each([](T a, uint32_t by) { return by < 64 ? a << by : 0; })},
                     {"bfi", each([](T a, T b, uint8_t at, uint8_t length) {
                          return insert_field(a, b, at, length);
                      })},
                     {"cvta.global", each([](T a) { return a; })},
                     {"cvta.to.global", each([](T a) { return a; })},
                     {"cvta.shared", each([](T a) { return a + shared_window; })},
                     {"cvta.to.shared", each([](T a) { return a - shared_window; })},
                     {"cvta.local", each([](T a) { return a + local_window; })},
                     {"cvta.to.local", each([](T a) { return a - local_window; })},
                 });
}

/* In a subtraction, the carry is a borrow. */
template <class T, class Combine, bool takes_carry>
void with_carry(const warp_state &warp, const instruction &in, mask lanes)
{
    using U = std::make_unsigned_t<T>;
    const slot flag = {0, carry};
    row sums, carries;
    for (unsigned lane = 0; lane < warp_lanes; lane++) {
        const uint128 a = (U)warp[in.operands[1]][lane], b = (U)warp[in.operands[2]][lane];
        const uint128 sum = Combine{}(a, b + (takes_carry ? warp[flag][lane] : 0));
        sums[lane] = (uint64_t)sum;
        carries[lane] = (uint64_t)(sum >> width<T>)&1;
    }
    warp.write(in.operands[0], sums, lanes);
    warp.write(flag, carries, lanes);
}

template <class T> operation on_integers(std::string_view name)
{
    using U = std::make_unsigned_t<T>;
    using wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    using widest = std::conditional_t<std::is_signed_v<T>, int128, uint128>;
    return named(
        name,
        {
            {"min", each([](T a, T b) { return std::min(a, b); })},
            {"max", each([](T a, T b) { return std::max(a, b); })},
            {"abs", each([](T a) { return a > 0 ? (U)a : (U) - (U)a; })},
            {"mul.wide", each([](T a, T b) { return (uint64_t)(wide)a * (uint64_t)(wide)b; })},
            {"mul.hi", each([](T a, T b) { return (T)((widest)a * b >> width<T>); })},
            {"div", each([](T a, T b) { return b != 0 ? (T)((widest)a / b) : (T)-1; })},
            {"rem", each([](T a, T b) { return b != 0 ? (T)((widest)a % b) : (T)-1; })},
            {"shr",
             each([](T a, uint32_t by) { return by < 64 ? (wide)a >> by : (wide)a >> 63 >> 1; })},
            {"clz", each([](U a) { return std::countl_zero(a); })},
            {"popc", each([](U a) { return std::popcount(a); })},
            {"add.cc", with_carry<T, std::plus<>, false>},
            {"addc.cc", with_carry<T, std::plus<>, true>},
            {"sub.cc", with_carry<T, std::minus<>, false>},
            {"subc.cc", with_carry<T, std::minus<>, true>},
        });
}

operation on_32_bits(std::string_view name)
{
    using T = uint32_t;
    return named(
        name, {
                  {"prmt", each([](T a, T b, T c) { return permute_bytes(a, b, c); })},
                  {"brev", each([](T a) { return reverse_bits(a); })},
                  {"bfind.shiftamt", each([](T a) { return a != 0 ? std::countl_zero(a) : -1; })},
                  {"shf.r.wrap", each([](T low, T high, T by) {
                       return ((uint64_t)high << 32 | low) >> by % 32;
                   })},
                  {"shf.l.wrap", each([](T low, T high, T by) {
                       return ((uint64_t)high << 32 | low) << by % 32 >> 32;
                   })},
              });
}

/* ---- A register's halves ---- */

template <class T> void split(const warp_state &warp, const instruction &in, mask lanes)
{
    const row whole = warp[in.operands[2]];
    row high;
    for (unsigned lane = 0; lane < warp_lanes; lane++)
        high[lane] = whole[lane] >> width<T>;
    warp.write(in.operands[0], whole, lanes);
    warp.write(in.operands[1], high, lanes);
}

template <class T> operation on_halves(const statement &s)
{
    if (s.operands[0].size() == 2)
        return split<T>;
    return s.operands[1].size() == 2
               ? each([](T low, T high) { return (uint64_t)high << width<T> | low; })
               : nullptr;
}

/* ---- Floats ---- */

/* A NaN gives way, and -0 is below +0. */
template <class T> T greater_of(T a, T b)
{
    return a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b);
}

template <class T> operation on_floats(std::string_view name)
{
    return named(name, {
                           {"mov", modular("mov")},
                           {"selp", modular("selp")},
                           {"add.rn", each([](T a, T b) { return a + b; })},
                           {"sub.rn", each([](T a, T b) { return a - b; })},
                           {"mul.rn", each([](T a, T b) { return a * b; })},
                           {"div.rn", each([](T a, T b) { return a / b; })},
                           {"rcp.rn", each([](T a) { return 1 / a; })},
                           {"sqrt.rn", each([](T a) { return std::sqrt(a); })},
                           {"neg", each([](T a) { return -a; })},
                           {"abs", each([](T a) { return std::fabs(a); })},
                           {"copysign", each([](T sign, T a) { return std::copysign(a, sign); })},
                           {"max", each([](T a, T b) { return greater_of(a, b); })},
                           {"min", each([](T a, T b) { return -greater_of(-a, -b); })},
                       });
}

/* A final u holds for unordered operands too. */
template <class T> operation comparison(std::string_view name)
{
    return named(name, {
                           {"setp.eq", each([](T a, T b) { return a == b; })},
                           {"setp.ne", each([](T a, T b) { return a < b || a > b; })},
                           {"setp.lt", each([](T a, T b) { return a < b; })},
                           {"setp.le", each([](T a, T b) { return a <= b; })},
                           {"setp.gt", each([](T a, T b) { return a > b; })},
                           {"setp.ge", each([](T a, T b) { return a >= b; })},
                       });
}

template <class T> operation unordered_comparison(std::string_view name)
{
    return named(name, {
                           {"setp.equ", each([](T a, T b) { return !(a < b || a > b); })},
                           {"setp.neu", each([](T a, T b) { return a != b; })},
                           {"setp.ltu", each([](T a, T b) { return !(a >= b); })},
                           {"setp.leu", each([](T a, T b) { return !(a > b); })},
                           {"setp.gtu", each([](T a, T b) { return !(a <= b); })},
                           {"setp.geu", each([](T a, T b) { return !(a < b); })},
                           {"setp.nan", each([](T a, T b) { return std::isunordered(a, b); })},
                           {"setp.num", each([](T a, T b) { return !std::isunordered(a, b); })},
                       });
}

/* ---- Conversions ---- */

template <class To, class From> To truncated(From a)
{
    using limits = std::numeric_limits<To>;
    if (std::isnan(a))
        return sizeof(From) == 8 || sizeof(To) == 8 ? (To)(uint64_t{1} << (width<To> - 1)) : 0;
    return a <= (From)limits::min()   ? limits::min()
           : a >= (From)limits::max() ? limits::max()
                                      : (To)a;
}

template <class To, class From> operation conversion(std::string_view name)
{
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>)
        return named(name, {{"cvt.rzi", each([](From a) { return truncated<To>(a); })}});
    else if constexpr (std::is_floating_point_v<From> && std::is_same_v<To, From>)
        return named(name, {{"cvt.rni", each([](From a) { return std::nearbyint(a); })},
                            {"cvt.rzi", each([](From a) { return std::trunc(a); })},
                            {"cvt.rmi", each([](From a) { return std::floor(a); })},
                            {"cvt.rpi", each([](From a) { return std::ceil(a); })}});
    else
        return name == "cvt" || name == "cvt.rn" ? each([](From a) { return (To)a; }) : nullptr;
}

} // namespace

operation arithmetic_for(const statement &s)
{
    const size_t types = s.opcode[0] == "cvt" ? 2 : 1;
    if (s.opcode.size() <= types)
        return nullptr;
    const std::string_view type = s.opcode.back(), first_type = s.opcode.end()[-(int)types];
    const std::string_view name(s.opcode[0].data(), first_type.data() - 1); /* with its modifiers */
    if (types == 2)
        return with_type(first_type, [&]<class To>(To) {
            return with_type(type, [&]<class From>(From) { return conversion<To, From>(name); });
        });
    if (name == "mov" && s.operands[0].size() + s.operands[1].size() > 2)
        return type == "b64" ? on_halves<uint32_t>(s) : on_halves<uint16_t>(s);
    if (s.operands[0].size() > 1)
        return nullptr;
    if (s.opcode[0] == "setp") {
        const operation ordered = with_type(type, [&]<class T>(T) { return comparison<T>(name); });
        return ordered
                   ? ordered
                   : with_float(type, [&]<class T>(T) { return unordered_comparison<T>(name); });
    }
    if (type[0] == 'f')
        return with_float(type, [&]<class T>(T) { return on_floats<T>(name); });
    if (const operation run = modular(name))
        return run;
    if (const operation run = type == "b32" || type == "u32" ? on_32_bits(name) : nullptr)
        return run;
    return with_integer(type, [&]<class T>(T) { return on_integers<T>(name); });
}

} // namespace emulator::ptx
