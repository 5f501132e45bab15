/* The first pass: every cell's value as a number, and the census of forms. */
#include "table/read/delimited/delimited.h"

typedef struct counter {
    rt_arena arena;
    rt_census *census; /* made when the thread first gets a row */
} counter;

typedef struct job {
    const rt_reader *reader;
    counter *counters; /* one for each thread */
} job;

static void tally(rt_census *census, rt_form form, uint32_t count, uint32_t first_row)
{
    if (!census->count[form] || first_row < census->first_row[form])
        census->first_row[form] = first_row;
    census->count[form] += count;
}

static rt_status parse_row(void *job_, const rt_row *row, size_t thread)
{
    const job *j = job_;
    const rt_table *table = j->reader->table;
    counter *mine = &j->counters[thread];
    if (!mine->census)
        RT_TRY(RT_RESERVE(&mine->arena, mine->census, rt_slot_count(table)));
    for (size_t position = 0; position < row->file->columns; position++) {
        const size_t slot = row->file->slots[position];
        if (slot == RT_NO_SLOT)
            continue;
        double *value = (double *)rt_slot(table, slot)->cells + row->index;
        const rt_form form =
            rt_read_cell(value, rt_missing_in(j->reader, slot), row->cells[position]);
        tally(&mine->census[slot], form, 1, (uint32_t)row->index);
    }
    return RT_OK;
}

static void add_census(rt_census *total, const rt_census *part)
{
    for (rt_form form = 0; form < RT_FORM_COUNT; form++)
        if (part->count[form])
            tally(total, form, part->count[form], part->first_row[form]);
}

rt_status rt_parse_numbers(rt_census *census, const rt_rows *rows)
{
    rt_reader *reader = rows->reader;
    const size_t threads = rt_threads(reader->context);
    counter *counters = RT_NEW(&reader->scratch, counter, threads);
    RT_TRY(rt_arena_status(&reader->scratch));
    const rt_status status = rt_rows_visit(rows, parse_row, &(job){reader, counters});
    for (counter *c = counters; c < counters + threads; c++) {
        for (size_t slot = 0; c->census && slot < rt_slot_count(reader->table); slot++)
            add_census(&census[slot], &c->census[slot]);
        rt_arena_release(&c->arena);
    }
    return status;
}
