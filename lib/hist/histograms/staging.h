/* Adding histograms over the ranks. A batch of them, or pieces of them, lie end to end in
 * `staging`, and so take one collective call. */
#ifndef RT_HIST_HISTOGRAMS_STAGING_H
#define RT_HIST_HISTOGRAMS_STAGING_H

#include "hist/histograms/histograms.h"

RT_CHECKED rt_status rt_prepare_staging(rt_histograms *histograms, size_t most_pieces);

/* Adds up a batch that was built in `staging`, and gives the slots their cells of it. */
RT_CHECKED rt_status rt_share_batch(rt_histograms *histograms, const rt_histogram_batch *batch);

/* Lists the next piece. Setting `piece_count` to 0 starts a new list. */
void rt_list_piece(rt_histograms *histograms, size_t slot, rt_range cells);
size_t rt_listed_cells(const rt_histograms *histograms);

/* From the listed pieces to the host's side of `staging`, and back. */
RT_CHECKED rt_status rt_stage(rt_histograms *histograms);
RT_CHECKED rt_status rt_unstage(rt_histograms *histograms);

/* Replaces what is staged by its sum over the ranks. */
RT_CHECKED rt_status rt_add_staged(rt_histograms *histograms);

/* The same for so many whole histograms, but each rank gets only the sums of its own cells. */
RT_CHECKED rt_status rt_add_at_owners(rt_histograms *histograms, size_t count);

#endif
