"""The parts of experiments/harness that decide what is kept, compared and published."""

import math

import numpy as np
import pytest

from experiments.harness import running
from experiments.harness.checking import compare
from experiments.harness.datasets import Rows, held_out
from experiments.harness.exhibits import Code, Number, Table, latex, markdown, share, three, tiny
from experiments.harness.experiment import Experiment, Plan, Trial
from experiments.harness.failures import Failure
from experiments.harness.publishing import with_numbers, with_tables
from experiments.harness.results import Findings, Result, Results


def differences(fresh, earlier, tolerance=2):
    return compare(Results(fresh), Results(earlier), tolerance).differences


def test_a_file_keeps_every_bit(tmp_path):
    bits = {"sum": math.nextafter(0.3, 1), "zero": -0.0, "least": 5e-324}
    findings = Findings({"commit": "abc"}, Results([Result({"column": 'é"\n'}, bits)]))
    findings.save(tmp_path / "a.json")
    loaded = Findings.load(tmp_path / "a.json")
    assert loaded == findings
    assert math.copysign(1, loaded.results[0]["zero"]) == -1


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": "reprotree results", "version": 2}'])
def test_another_file_is_refused(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(Failure, match="not a file of results"):
        Findings.load(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("now", "then"),
    [({"x": 1.0}, {"x": math.nextafter(1, 2)}), ({"x": 0.0}, {"x": -0.0}), ({}, {"x": 1})],
)
def test_one_bit_is_a_difference(now, then):
    assert len(differences([Result({"n": 1}, now)], [Result({"n": 1}, then)])) == 1
    assert differences([Result({"n": 1}, then)], [Result({"n": 1}, then)]) == []


def test_only_a_case_with_bits_must_be_in_both_runs():
    exact, timed = Result({"n": 1}, {"x": 1}), Result({"isa": "avx512"}, seconds={"a": [1]})
    assert "only in the fresh" in differences([exact, timed], [])[0]
    assert "only in the earlier" in differences([], [exact, timed])[0]
    assert differences([timed], []) == differences([], [timed]) == []


def test_times_are_compared_as_ratios_and_observations_not_at_all():
    def timed(ours, theirs):
        return [Result({}, seconds={"ours": [ours], "theirs": [theirs]}, observed={"mib": ours})]

    assert differences(timed(10, 35), timed(1, 3)) == []
    assert len(differences(timed(1, 7), timed(1, 3))) == 1
    assert len(differences(timed(1, 1), timed(1, 3))) == 1
    assert differences(timed(1, 7), timed(1, 3), tolerance=None) == []


def test_a_run_resumes_only_if_nothing_has_changed(tmp_path):
    done, interruptions = [], [KeyboardInterrupt]

    def work(number):
        if number == 2 and interruptions:
            raise interruptions.pop()
        done.append(number)
        return Result({"number": number}, {"square": number**2})

    trials = [Trial(str(n), lambda n=n: work(n)) for n in range(4)]
    experiment = Experiment("squares", "", lambda plan: trials, lambda results: [], "none")
    with pytest.raises(KeyboardInterrupt):
        running.run(experiment, Plan(), {"commit": "a"}, tmp_path)
    findings = running.run(experiment, Plan(), {"commit": "a"}, tmp_path)
    assert done == [0, 1, 2, 3]
    assert [r["square"] for r in findings.results] == [0, 1, 4, 9]
    running.run(experiment, Plan(), {"commit": "b"}, tmp_path)
    assert done == [0, 1, 2, 3] * 2


def test_no_class_is_only_among_the_test_rows():
    labels = np.array([0, 0, 0, 0, 1] + [0] * 6, float)
    data = held_out("binary", Rows(np.arange(11.0)[:, None], labels))
    assert data.test.x.ravel().tolist() == [5, 10]
    assert 1 in data.train.y


def test_names_stay_text():
    name = "a|b_c `x` $1 50% \\input{y} [z]\n<b>"
    assert markdown(name) == r"a\|b\_c \`x\` \$1 50% \\input{y} \[z\] \<b\>"
    assert markdown(Code(name)) == markdown(name)
    assert latex(name) == (
        r"a\textbar{}b\_c `x` \$1 50\% \textbackslash{}input\{y\} {[}z{]} "
        r"\textless{}b\textgreater{}"
    )


def test_numbers_are_spelled_for_print():
    assert [three(x) for x in (0.021, 2.999, 99.96, 1234)] == ["0.0210", "3.00", "100", "1,230"]
    assert [share(x) for x in (0, 1e-5, 0.25, 0.99999, 1)] == [
        "0%",
        "<0.1%",
        "25.0%",
        ">99.9%",
        "100%",
    ]
    assert [latex(tiny(x)) for x in (1.23e-16, 1e8, 0.25)] == [
        r"$1.2{\times}10^{-16}$",
        "$10^{8}$",
        "0.25",
    ]


def test_a_page_gets_its_tables_and_keeps_its_text():
    tables = {"t": Table("t", ["a"], [["1"]])}
    page = "Before\n\n<!-- table: t -->\n| old |\n|---|\n\n| its own |\n"
    fresh = "Before\n\n<!-- table: t -->\n| a |\n|---|\n| 1 |\n\n| its own |\n"
    assert with_tables(page, tables) == with_tables(fresh, tables) == fresh
    with pytest.raises(Failure, match="table t"):
        with_tables(page, {})


def test_a_marked_number_is_replaced_and_an_unknown_one_refused():
    page = "From <!--a.low-->1<!----> to <!--a.high--><!---->, <!-- a remark -->."
    numbers = {"a.low": Number("a.low", "0.5"), "a.high": Number("a.high", "<2")}
    fresh = r"From <!--a.low-->0.5<!----> to <!--a.high-->\<2<!---->, <!-- a remark -->."
    assert with_numbers(page, numbers) == fresh
    with pytest.raises(Failure, match=r"a\.low"):
        with_numbers(page, {})
