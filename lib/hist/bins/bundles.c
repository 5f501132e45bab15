/* Choosing the columns that share a code. Sparse columns that exclude each other, as the indicators
 * of one category do, become one digit. Digits of few values then fill a byte together. */
#include "hist/bins/steps.h"

#include <stdlib.h>

enum {
    /* A member costs each node a visit, even one that has none of its entries. */
    MOST_MEMBERS = 2048,
    MOST_TEAMS = 256,
    LANES_PER_PANEL = 8, /* cost a row about as much as the visit to a panel does */
    ROWS_PER_CODE = 64   /* so that a typical node repays taking the codes apart */
};

/* ---- Columns that exclude each other ---- */

/* A digit in the making. */
typedef struct team {
    uint64_t *rows; /* a bit for each in which a member has an entry */
    size_t entries, radix;
} team;

typedef struct candidate {
    size_t entries, segment;
    const team *team; /* or NULL */
} candidate;

static int fullest_first(const void *a_, const void *b_)
{
    const candidate *a = a_, *b = b_;
    return a->entries != b->entries ? (a->entries > b->entries ? -1 : 1)
                                    : (a->segment < b->segment ? -1 : 1);
}

static bool join(team *t, const rt_bin_column *column, size_t bins)
{
    if (t->radix + bins - 1 > RT_BYTE_CODES)
        return false;
    for (size_t e = 0; e < column->count; e++)
        if (t->rows[column->entry_rows[e] / 64] >> column->entry_rows[e] % 64 & 1)
            return false;
    for (size_t e = 0; e < column->count; e++)
        t->rows[column->entry_rows[e] / 64] |= UINT64_C(1) << column->entry_rows[e] % 64;
    t->entries += column->count;
    t->radix += bins - 1;
    return true;
}

typedef struct plan {
    rt_matrix *matrix;
    rt_arena scratch;
    rt_digit *digits;
    size_t digit_count;
    size_t *members; /* the next that is free */
} plan;

static void add_digit(plan *p, size_t count, size_t radix)
{
    p->digits[p->digit_count++] = (rt_digit){p->members, count, radix, 1};
    p->members += count;
}

static bool is_light(const team *t, const rt_matrix *m)
{
    return t->entries * RT_DENSE_FROM_ONE_IN < m->rows;
}

/* Each column joins the first team that it can. A full column soon meets a conflict, so most of the
 * trials are short. */
static rt_status team_up(plan *p)
{
    const rt_matrix *m = p->matrix;
    candidate *candidates = RT_NEW(&p->scratch, candidate, m->cuts->segment_count);
    RT_TRY(rt_arena_status(&p->scratch));
    size_t sparse = 0, count = 0, entries = 0;
    for (size_t s = 0; s < m->cuts->segment_count; s++) {
        sparse += m->columns[s].sparse;
        if (m->columns[s].sparse && m->columns[s].log_width == 0) {
            candidates[count++] = (candidate){m->columns[s].count, s, NULL};
            entries += m->columns[s].count;
        }
    }
    if (!count)
        return RT_OK;
    qsort(candidates, count, sizeof *candidates, fullest_first);
    count = rt_min(count, MOST_MEMBERS);

    const size_t most = RT_DENSE_FROM_ONE_IN * entries / m->rows + LANES_PER_PANEL;
    const size_t team_count = rt_min(most, MOST_TEAMS), words = rt_ceil_div(m->rows, 64);
    team teams[MOST_TEAMS];
    for (size_t t = 0; t < team_count; t++)
        teams[t] = (team){RT_NEW(&p->scratch, uint64_t, words), 0, 1};
    RT_TRY(rt_arena_status(&p->scratch));
    size_t placed = 0, light = 0;
    for (candidate *c = candidates; c < candidates + count; c++) {
        for (team *t = teams; !c->team && t < teams + team_count; t++)
            if (join(t, &m->columns[c->segment], rt_used_bins(&m->cuts->segments[c->segment])))
                c->team = t;
        placed += c->team != NULL;
    }
    for (const team *t = teams; t < teams + team_count; t++)
        light += t->radix > 1 && is_light(t, m);

    const bool spares_panels = placed == sparse && light <= LANES_PER_PANEL;
    for (const team *t = teams; t < teams + team_count && t->radix > 1; t++) {
        if (is_light(t, m) && !spares_panels)
            continue;
        size_t members = 0;
        for (const candidate *c = candidates; c < candidates + count; c++)
            if (c->team == t)
                p->members[members++] = c->segment;
        add_digit(p, members, t->radix);
    }
    return RT_OK;
}

/* ---- Digits that fill a byte ---- */

/* `digits` is where the next bundle's go. */
static rt_bundle *open_bundle(rt_matrix *m, rt_digit *digits, unsigned log_width)
{
    rt_bundle *bundle = &m->bundles[m->bundle_count++];
    *bundle = (rt_bundle){.digits = digits, .code_count = 1, .log_width = log_width};
    m->lanes += log_width == 0;
    return bundle;
}

static void append(rt_bundle *bundle, rt_digit **digits, rt_digit digit)
{
    digit.place = bundle->code_count;
    *(*digits)++ = digit;
    bundle->digit_count++;
    bundle->code_count *= digit.radix;
}

static unsigned log_width_of(const plan *p, const rt_digit *digit)
{
    return p->matrix->columns[digit->segments[0]].log_width;
}

/* A bundle keeps taking the largest digit that fits `most_codes`. */
static rt_status fill_bundles(plan *p, rt_digit *digits, size_t most_codes)
{
    const rt_digit **next = RT_NEW(&p->scratch, const rt_digit *, p->digit_count);
    RT_TRY(rt_arena_status(&p->scratch));
    const rt_digit *waiting[RT_BYTE_CODES + 1] = {0}; /* by radix, linked through `next` */
    size_t left = 0;
    for (const rt_digit *d = p->digits; d < p->digits + p->digit_count; d++) {
        if (2 * d->radix <= most_codes) {
            next[d - p->digits] = waiting[d->radix];
            waiting[d->radix] = d;
            left++;
        } else if (log_width_of(p, d) == 0) {
            append(open_bundle(p->matrix, digits, 0), &digits, *d);
        }
    }
    while (left) {
        rt_bundle *bundle = open_bundle(p->matrix, digits, 0);
        for (size_t radix = most_codes; radix > 1; radix--) {
            for (; waiting[radix] && bundle->code_count * radix <= most_codes; left--) {
                append(bundle, &digits, *waiting[radix]);
                waiting[radix] = next[waiting[radix] - p->digits];
            }
        }
    }
    for (const rt_digit *d = p->digits; d < p->digits + p->digit_count; d++)
        if (log_width_of(p, d) > 0)
            append(open_bundle(p->matrix, digits, log_width_of(p, d)), &digits, *d);
    return RT_OK;
}

static rt_status tabulate_bins(rt_matrix *m, rt_arena *arena, const rt_digit *digit)
{
    uint8_t(*tables)[RT_BYTE_CODES] = rt_arena_array(arena, digit->count, sizeof *tables);
    RT_TRY(rt_arena_status(arena));
    for (size_t i = 0, first = 1; i < digit->count; i++) {
        rt_bin_column *column = &m->columns[digit->segments[i]];
        const size_t bins = rt_used_bins(&m->cuts->segments[digit->segments[i]]);
        uint8_t bin_of_digit[RT_BYTE_CODES];
        memset(bin_of_digit, (int)column->zero_bin, sizeof bin_of_digit);
        for (size_t bin = 0; bin < bins; bin++)
            bin_of_digit[rt_digit_of_bin(bin, column->zero_bin, first)] = (uint8_t)bin;
        for (size_t code = 0; code < RT_BYTE_CODES; code++)
            tables[i][code] = bin_of_digit[code / digit->place % digit->radix];
        column->bin_of_code = tables[i];
        first += bins - 1;
    }
    return RT_OK;
}

static rt_status make_plan(plan *p, rt_arena *arena, bool shared)
{
    rt_matrix *m = p->matrix;
    p->digits = RT_NEW(&p->scratch, rt_digit, m->cuts->segment_count);
    p->members = RT_NEW(arena, size_t, m->cuts->segment_count);
    RT_TRY(rt_arena_status(&p->scratch));
    RT_TRY(rt_arena_status(arena));
    for (size_t s = 0; s < m->cuts->segment_count; s++) {
        if (!m->columns[s].sparse) {
            p->members[0] = s;
            add_digit(p, 1, rt_used_bins(&m->cuts->segments[s]));
        }
    }
    if (shared)
        RT_TRY(team_up(p));

    rt_digit *digits = RT_NEW(arena, rt_digit, p->digit_count);
    m->bundles = RT_NEW(arena, rt_bundle, p->digit_count);
    RT_TRY(rt_arena_status(arena));
    RT_TRY(fill_bundles(p, digits, shared ? rt_min(m->rows / ROWS_PER_CODE, RT_BYTE_CODES) : 0));
    for (const rt_bundle *b = m->bundles; b < m->bundles + m->bundle_count; b++)
        for (const rt_digit *d = b->digits; d < b->digits + b->digit_count; d++)
            if (b->digit_count > 1 || m->columns[d->segments[0]].sparse)
                RT_TRY(tabulate_bins(m, arena, d));
    return RT_OK;
}

rt_status rt_plan_bundles(rt_matrix *matrix, rt_arena *arena, bool shared)
{
    plan p = {.matrix = matrix};
    const rt_status status = make_plan(&p, arena, shared);
    rt_arena_release(&p.scratch);
    return status;
}
