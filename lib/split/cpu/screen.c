#include "split/cpu/screen.h"

#include "split/cpu/cpu.h"

rt_screen rt_screen_of(rt_sum_type type, rt_penalties p, rt_pair total, double own_loss)
{
    const double unit = 0x1p-32, g = (double)total.gradient, h = (double)total.hessian;
    const double width = (h + 2 * p.lambda) * unit;
    if (type != RT_SUMS_EXACT || !(width > 0 && width < 0x1p60))
        return (rt_screen){0};

    /* Alpha only lowers the children's terms of the gain. What it takes from the parent's, and what
     * bounds do, may come back as gain. */
    const rt_parent parent = rt_parent_of(p, g, h);
    const double regained = parent.clipped * (g + parent.gradient) * parent.scale + own_loss;
    const double mean = g * parent.scale;
    return (rt_screen){
        .works = true,
        .mean = (float)mean,
        .lambda = (float)(p.lambda * unit),
        /* GL and HL each lack less than a unit, and m a is rounded five times. */
        .error = (float)(2 + fabs(mean) + fabs(g) * unit * 0x1p-20),
        .least_hessian = (float)(fmin(p.least_hessian * unit, 0x1p32) * (1 - RT_SCREEN_MARGIN) - 2),
        .hessian = (int32_t)(total.hessian >> 32) - 1,
        .offset = parent.shrinkage * parent.scale * (1 - RT_SCREEN_MARGIN) -
                  regained * (1 + RT_SCREEN_MARGIN),
        .scale = parent.scale};
}

float rt_bound_gains_portable(float *bounds, const rt_screen *screen, const rt_pair *cells,
                              size_t count, rt_pair carry)
{
    const rt_screen s = *screen;
    int32_t gradients[RT_SCAN_RUN], hessians[RT_SCAN_RUN], top = 0;
    for (size_t i = 0; i < count; i++) {
        carry = rt_pair_add(RT_SUMS_EXACT, carry, cells[i]);
        gradients[i] = (int32_t)(carry.gradient >> 32);
        hessians[i] = (int32_t)(carry.hessian >> 32);
    }
    for (size_t i = 0; i < count; i++) {
        const float left = (float)hessians[i];
        const float right = (float)(s.hessian > hessians[i] ? s.hessian - hessians[i] : 0);
        const float a = left + s.lambda, b = right + s.lambda;
        const float excess = fabsf((float)gradients[i] - s.mean * a) + s.error;
        const float bound = excess * excess / (a * b);
        bounds[i] = (left < right ? left : right) >= s.least_hessian ? bound : 0;
        int32_t bits; /* which order as the bounds do, and whose maximum vectorises */
        memcpy(&bits, &bounds[i], sizeof bits);
        top = bits > top ? bits : top;
    }
    float greatest;
    memcpy(&greatest, &top, sizeof greatest);
    return greatest;
}
