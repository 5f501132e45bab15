/* What a GPU provides for `auc`. It sees one rank's rows, and so serves only where there is one. */
#ifndef RT_TREE_METRICS_KERNELS_H
#define RT_TREE_METRICS_KERNELS_H

#include "tree/data/dataset.h"
#include "tree/metrics/auc_rule.h"

typedef struct rt_auc_kernels {
    /* Makes a dataset ready for `count_pairs`, unless it is already. */
    rt_status (*keep_scores)(rt_dataset *data, const rt_context *context, const rt_model *model);
    /* The run of all rows for each output, from the margins on the device. */
    rt_status (*count_pairs)(rt_scored_run *runs, const rt_context *context,
                             const rt_dataset *data);
} rt_auc_kernels;

RT_CUDA_SYMBOL extern const rt_auc_kernels rt_cuda_auc_kernels;

#endif
