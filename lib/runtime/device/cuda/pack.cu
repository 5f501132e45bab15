/* Packing: a thread takes one cell of the result at a time. */
#include "runtime/device/cuda/copies.cuh"

namespace rt
{
namespace
{

RS_KERNEL pack_cells(void *packed, rs_type type, rt_strided from, size_t count)
{
    for (size_t i = simt::grid_thread(); i < count; i += simt::grid_threads()) {
        size_t rest = i;
        ptrdiff_t offset = 0;
#pragma unroll
        for (size_t axis = RT_MOST_AXES - 1; axis > 0; axis--) {
            if (axis < from.axes) {
                offset += (ptrdiff_t)(rest % from.lengths[axis]) * from.strides[axis];
                rest /= from.lengths[axis];
            }
        }
        offset += (ptrdiff_t)rest * from.strides[0];
        const double value = cell_at(from.cells, offset, from.type == RS_FLOAT);
        if (type == RS_DOUBLE)
            static_cast<double *>(packed)[i] = value;
        else /* CUDA leaves open which NaN a conversion gives */
            static_cast<float *>(packed)[i] = std::isnan(value) ? NAN : (float)value;
    }
}

} // namespace

rt_status pack(void *packed, rs_type type, const rt_context *context, const rt_strided *from)
{
    size_t count = 1;
    for (size_t axis = 0; axis < from->axes; axis++)
        count *= from->lengths[axis];
    return launch(pack_cells, one_wave(context, count), packed, type, *from, count);
}

} // namespace rt
