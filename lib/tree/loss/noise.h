/* What a split would gain by chance ("Noise" in docs/numerics.md). Charges and shrinkage are both
 * measured in it, so neither depends on the scale of the labels. */
#ifndef RT_TREE_LOSS_NOISE_H
#define RT_TREE_LOSS_NOISE_H

#include "hist/histograms/histograms.h"
#include "tree/model/model.h"

typedef struct rt_noise_meter {
    /* A row of weight n above 1 stands for n copies, and must be shrunk as they would be. */
    double copies;  /* on all ranks */
    double *shares; /* for rt_gradients */
    bool counted;   /* then it is charged as they would be too */

    size_t trees, *splits; /* for each output, among the model's first so many trees */
} rt_noise_meter;

/* For an encoded table. */
RT_CHECKED rt_status rt_noise_meter_init(rt_noise_meter *meter, rt_arena *arena,
                                         const rt_context *context, const rt_model *model,
                                         const rt_table *table);

/* In steps of the gradients' grids. */
typedef struct rt_noise {
    double unit;       /* of the charges */
    double doubt;      /* the gain at which a split has half its effect */
    double dispersion; /* the variance of a sum of gradients, for each unit of their hessians */
} rt_noise;

/* Of an output's rounded gradients. The first round's also give the model its gradient scale. */
rt_noise rt_measure_noise(rt_noise_meter *meter, rt_model *model, size_t output,
                          const rt_gradients *gradients);

#endif
