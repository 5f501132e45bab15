#include "tree/grow/cuda/cuda.cuh"

/* Shapley values stay on the host. */
void rt_tree_use_cuda(rt_tree_kernels *kernels)
{
    kernels->keep_labels = rt::keep_labels;
    kernels->keep_features = rt::keep_features;
    kernels->differentiate = rt::differentiate;
    kernels->draw_rows = rt::draw_rows;
    kernels->prepare_list = rt::prepare_list;
    kernels->list_rows = rt::list_rows;
    kernels->partition = rt::partition;
    kernels->add_leaves = rt::add_leaves;
    kernels->add_rounds = rt::add_rounds;
    kernels->find_leaves = rt::find_leaves;
}
