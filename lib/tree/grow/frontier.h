/* The nodes that have a split and await their turn. */
#ifndef RT_TREE_GROW_FRONTIER_H
#define RT_TREE_GROW_FRONTIER_H

#include "runtime/arena.h"

typedef struct rt_waiting {
    double priority;
    size_t node;
} rt_waiting;

/* A stack; or if `ranked`, a heap by highest priority and then lowest node. */
typedef struct rt_frontier {
    bool ranked;
    rt_waiting *at;
    size_t count;
} rt_frontier;

static inline bool rt_comes_first(rt_waiting a, rt_waiting b)
{
    return a.priority != b.priority ? a.priority > b.priority : a.node < b.node;
}

/* It has room. */
static inline void rt_frontier_add(rt_frontier *f, rt_waiting item)
{
    size_t place = f->count++;
    for (; f->ranked && place > 0 && rt_comes_first(item, f->at[(place - 1) / 2]);
         place = (place - 1) / 2)
        f->at[place] = f->at[(place - 1) / 2];
    f->at[place] = item;
}

static inline size_t rt_frontier_take(rt_frontier *f)
{
    const rt_waiting first = f->at[0], last = f->at[--f->count];
    if (!f->ranked)
        return last.node;
    size_t place = 0;
    for (size_t child = 1; child < f->count; place = child, child = 2 * child + 1) {
        child += child + 1 < f->count && rt_comes_first(f->at[child + 1], f->at[child]);
        if (rt_comes_first(last, f->at[child]))
            break;
        f->at[place] = f->at[child];
    }
    f->at[place] = last;
    return first.node;
}

#endif
