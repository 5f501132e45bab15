#include "loops.h"

static rs_array lane_at(py_lanes lanes, size_t index)
{
    lanes.first.data = (const char *)lanes.first.data + lanes.offsets[index];
    return lanes.first;
}

rs_status py_reduce_lanes(double *results, rs_operation operation, py_lanes x, py_lanes y,
                          size_t lanes, const rs_options *options)
{
    rs_status status = RS_OK;
    for (size_t i = 0; i < lanes && status == RS_OK; i++) {
        const rs_array other = lane_at(y, i);
        status = rs_reduce(&results[i], operation, lane_at(x, i), &other, options);
    }
    return status;
}

rs_status py_scan_lanes(double *results, py_lanes x, size_t lanes, const rs_options *options)
{
    rs_status status = RS_OK;
    for (size_t i = 0; i < lanes && status == RS_OK; i++)
        status = rs_scan(results + i * x.first.count, lane_at(x, i), options);
    return status;
}

rs_status py_roll_lanes(double *results, rs_operation operation, py_lanes x, size_t lanes,
                        size_t window, const rs_options *options)
{
    const size_t terms = x.first.count / (size_t)options->parts;
    rs_status status = RS_OK;
    for (size_t i = 0; i < lanes && status == RS_OK; i++)
        status = rs_rolling(results + i * terms, operation, lane_at(x, i), NULL, window, options);
    return status;
}

void py_each_value(double *values, size_t count, double (*function)(double))
{
    for (size_t i = 0; i < count; i++)
        values[i] = function(values[i]);
}
