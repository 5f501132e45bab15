#include "table/read/delimited/delimited.h"

rt_status rt_read_delimited(rt_reader *reader)
{
    rt_sheet *sheets;
    rt_rows rows;
    RT_TRY(rt_survey_sheets(&sheets, reader));
    if (!reader->file_count)
        return rt_plan_no_terms(reader);
    RT_TRY(rt_plan(reader));
    RT_TRY(rt_rows_index(&rows, reader, sheets));
    RT_TRY(rt_create_dense_cells(reader->table, RT_FLOAT64));

    rt_census *census = RT_NEW(&reader->scratch, rt_census, rt_slot_count(reader->table));
    bool *is_text = RT_NEW(&reader->scratch, bool, rt_slot_count(reader->table));
    bool *is_mixed = RT_NEW(&reader->scratch, bool, rt_slot_count(reader->table));
    /* A prediction for a row of totals spoils no other. */
    uint8_t *captions = reader->options.features_only
                            ? NULL
                            : RT_NEW(&reader->scratch, uint8_t, reader->table->rows);
    RT_TRY(rt_arena_status(&reader->scratch));
    RT_TRY(rt_parse_numbers(census, captions, &rows));
    RT_TRY(rt_judge_columns(is_text, is_mixed, &rows, census));
    RT_TRY(rt_parse_levels(&rows, is_text));
    RT_TRY(rt_judge_mixed_columns(is_mixed, &rows, census));
    RT_TRY(rt_warn_of_doubts(&rows, census));
    return captions ? rt_check_totals(reader, captions) : RT_OK;
}
