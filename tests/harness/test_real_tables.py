"""The tables of the real-tables experiment, their splits, and what it reports of the losses."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from experiments.harness.exhibits import Strong
from experiments.harness.results import Result, Results
from experiments.learners.r_tables import LABEL, RTable, r_tables
from experiments.studies import losses, real_tables


def test_no_table_is_in_both_lists_and_a_quick_run_leaves_the_held_out_alone():
    tables = {table.name: table for table in r_tables()}
    assert len(tables) == len(r_tables())
    assert Counter(t.role for t in tables.values()) == {"tuned-on": 56, "held-out": 20}
    assert {tables[name].role for name in real_tables.QUICK} == {"tuned-on"}
    assert not any(t.label in t.features.replace(":", "").split() for t in tables.values())


def test_a_split_keeps_rows_whole_and_drops_missing_labels_and_rare_classes():
    kinds = ["a"] * 60 + ["b"] * 60 + ["rare"] * 49 + [None] * 60
    frame = pd.DataFrame({"rownames": 1, "kind": kinds, "y": range(len(kinds)), "leak": kinds})
    data = RTable("p/t", "held-out", "multiclass", "kind", ignore="leak").split(frame)
    rows = pd.concat([data.train, data.test])
    assert (len(data.train), len(data.test), [*rows]) == (90, 30, ["y", LABEL])
    assert sorted(rows["y"]) == [*range(120)]
    assert (rows[LABEL] == rows["y"] // 60).all()


def test_text_and_marked_numbers_become_levels_that_no_reader_mistakes():
    frame = pd.DataFrame({"id": [7, 8, 9, np.nan], "word": ["NA", "1", "?", "1"], "delay": 15})
    data = RTable("p/t", "held-out", "binary", "delay", 15, "id: word").split(frame)
    rows = pd.concat([data.train, data.test])
    assert data.levels == {"id": 3, "word": 3}
    assert sorted(rows["word"]) == ["c0", "c0", "c1", "c2"]
    assert rows["id"].isna().sum() == 1


def test_ratios_are_over_each_table_s_best_peer():
    def result(table, *each):
        case = {"table": table, "role": "held-out", "objective": "binary", "rows": 9, "levels": 2}
        named = zip(losses.LEARNERS, each, strict=True)
        return Result(case, {learner: {"loss": loss} for learner, loss in named})

    results = Results([result("won", 1, 9, 2, 3, 4), result("lost", 8, 9, 3, 2, 1)])
    summary, each, *_ = real_tables.exhibits(results)
    _, _, mean, band, *counts = summary.rows[0]
    assert (mean, counts) == ("2.000", ["4.250", "1 of 2", "1 of 2", "8.000", "lost"])
    assert float(band.split()[-1]) == pytest.approx(2 * 4**12.7062, rel=1e-4)  # Student's, for two
    assert [row[-1] for row in each.rows] == ["0.500", "8.000"]
    assert [[isinstance(cell, Strong) for cell in row].index(True) for row in each.rows] == [4, 8]
