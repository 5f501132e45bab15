/* The tops of trees, in a form that takes a whole tile down them in vectors of bytes.
 *
 * A walk loads a node and a value for each row and depth, and no vector unit speeds that up. Here,
 * each value is first replaced by its rank among its feature's thresholds, which fits a byte, and
 * each row's place in a tree is a byte too. Every split then visits every row. That is many more
 * comparisons, but 32 or 64 go in one instruction, and none waits for a load. */
#ifndef RT_TREE_PREDICT_CPU_TREE_TOPS_H
#define RT_TREE_PREDICT_CPU_TREE_TOPS_H

#include "hist/sorting/search.h"
#include "tree/predict/cpu/tile.h"

enum { RT_TOP_SPLITS = UINT8_MAX, RT_RULER_THRESHOLDS = UINT8_MAX };
enum { RT_FORK_DEPTH = 3, RT_FORK_EXITS = 1 << RT_FORK_DEPTH, RT_FORK_SPLITS = RT_FORK_EXITS - 1 };

/* Some consecutive thresholds of a feature. It gives a tile two lines of ranks: in the first,
 * missing values rank highest, and in the second lowest. A line has RT_MAX_TILE_ROWS ranks, which
 * start at INT8_MIN, as x86 compares only signed bytes before AVX-512. */
typedef struct rt_ruler {
    uint32_t feature, count;
    rt_search search;
} rt_ruler;

/* Three depths of splits, in the order of a heap. It moves the rows at place exits[0] to one of its
 * exits, so a place passes to the leftmost descendant. A split that the tree lacks sends all rows
 * left. Ranks and places are repeated in each byte of a word, which is quicker to spread. */
typedef struct rt_fork {
    uint32_t lines[RT_FORK_SPLITS], last_left[RT_FORK_SPLITS], exits[RT_FORK_EXITS];
} rt_fork;

/* A tree's first numeric splits, down to any that is not numeric. The root's place is 0. */
typedef struct rt_tree_top {
    rt_fork *forks; /* each after the one that leads to it */
    size_t fork_count;
    uint32_t *nodes; /* that each place ends at */
    double *leaves;  /* their values */
    size_t depth_left;
} rt_tree_top;

typedef struct rt_tree_tops {
    rt_tree_top *of_tree; /* NULL if walking is the faster way */
    rt_ruler *rulers;
    size_t ruler_count;
    int8_t *lines; /* two for each thread and ruler */
} rt_tree_tops;

/* Of so many of the model's trees. The tops of all that it uses are kept with it, for next time. */
RT_CHECKED rt_status rt_tree_tops_prepare(rt_tree_tops *tops, rt_arena *arena,
                                          const rt_context *context, const rt_model *model,
                                          rt_range trees, size_t rows);

/* Returns the thread's lines. */
RT_INLINE const int8_t *rt_rank_tile(const rt_tree_tops *tops, const rt_tile *tile, size_t thread)
{
    enum { MISSING = RT_RULER_THRESHOLDS + 1 }; /* its low byte is 0 */
    int8_t *lines = tops->lines + thread * tops->ruler_count * 2 * RT_MAX_TILE_ROWS;
    const size_t count = tile->rows.count;
    for (size_t r = 0; r < tops->ruler_count; r++) {
        const rt_ruler *ruler = &tops->rulers[r];
        uint32_t below[RT_MAX_TILE_ROWS];
        rt_count_below(below, &ruler->search, tile->values + tile->start_of[ruler->feature], count,
                       MISSING);
        int8_t *first = lines + 2 * r * RT_MAX_TILE_ROWS, *second = first + RT_MAX_TILE_ROWS;
        for (size_t i = 0; i < count; i++) {
            first[i] = (int8_t)(INT8_MIN + (int)(below[i] - below[i] / MISSING));
            second[i] = (int8_t)(INT8_MIN + (int)(below[i] % MISSING));
        }
    }
    return lines;
}

#endif
