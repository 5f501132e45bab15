/* Stopping by vote. Each rank follows the deciding curves on its own validation rows, and there is
 * a vote on each curve after each round. */
#ifndef RT_TREE_TRAIN_STOP_VOTE_H
#define RT_TREE_TRAIN_STOP_VOTE_H

#include "tree/data/dataset.h"

/* Gives a watched set its ballot, unless this rank has none of its rows. The curves of the model's
 * earlier rounds are measured again, since the ranks that had them may be gone. */
RT_CHECKED rt_status rt_ballot_open(rt_dataset *data, const rt_context *context,
                                    const rt_model *model, size_t set);

typedef struct rt_votes {
    rt_vote *at; /* rank after rank, one for each of the model's curves */
    size_t ranks, curves;
} rt_votes;

/* On the round that the model has yet to count. The votes live in `arena`. */
RT_CHECKED rt_status rt_take_votes(rt_votes *votes, rt_arena *arena, rt_model *model,
                                   const rt_context *context, const rt_dataset *sets);

/* The earliest check that fired on any rank, if enough vote to stop; else RT_STOP_NONE. */
rt_stop rt_count_votes(const rt_votes *votes, const rt_settings *settings, size_t curve);

/* Keeps in the model the votes on the curve that stopped it, and tells them. */
void rt_record_votes(rt_model *model, const rt_context *context, const rt_votes *votes);

/* NULL if there is no such vote. */
const char *rt_vote_name(int vote);

#endif
