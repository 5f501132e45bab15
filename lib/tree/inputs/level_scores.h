/* Statistics of a many-levelled feature's levels, as scores that a tree can split at a threshold
 * ("Scores" in docs/numerics.md). */
#ifndef RT_TREE_INPUTS_LEVEL_SCORES_H
#define RT_TREE_INPUTS_LEVEL_SCORES_H

#include "hist/histograms/histograms.h"

/* A categorical column of an encoded table. */
typedef struct rt_coded_column {
    const float *codes;
    size_t rows, levels;
    const int64_t *level_rows; /* on all ranks */
} rt_coded_column;

RT_CHECKED rt_status rt_count_level_rows(rt_coded_column *coded, rt_arena *arena,
                                         const rt_context *context, const rt_column *column,
                                         size_t rows);

/* Whole numbers up to RT_TOP_SCORE, or NaN where nothing is known. Predictions go by the level's
 * score, and training by the row's, which its own label has next to no part in. */
typedef struct rt_scores {
    float *of_levels, *of_rows;
} rt_scores;

RT_CHECKED rt_status rt_score_by_count(rt_scores *scores, rt_arena *arena, rt_coded_column column);

typedef struct rt_folds {
    const uint8_t *of_rows;
    size_t count;
} rt_folds;

/* By the step that each level's rows would take together. `pairs` are exact sums. Leaves the scores
 * NULL if the levels differ by no more than chance. */
RT_CHECKED rt_status rt_score_by_mean(rt_scores *scores, rt_arena *arena, const rt_context *context,
                                      rt_coded_column column, const rt_pair *pairs, rt_folds folds);

#endif
