"""Runs the experiments, and writes their results, tables and figures."""

import argparse
import sys
import time
from dataclasses import fields, replace
from pathlib import Path

from .catalogue import EXPERIMENTS
from .harness import running, sources
from .harness.checking import TIME_TOLERANCE, compare
from .harness.datasets import Source
from .harness.exhibits import Table, markdown_table
from .harness.experiment import Experiment, Plan
from .harness.failures import Broken, Failure
from .harness.product import BUILD, ROOT
from .harness.publishing import manual_for, write_exhibits, write_run_numbers
from .harness.results import Findings, replace_file

COMMITTED = ROOT / "experiments/results"
ADVICE = """After an interruption, the same command goes on where it was. The exit status is 1 if a
check found a difference, and 2 for any failure. docs/experiments.md has the rest."""


def parser() -> argparse.ArgumentParser:
    listed = "\n".join(f"  {e.name:14}{e.question}" for e in EXPERIMENTS.values())
    p = argparse.ArgumentParser(
        prog="experiments/run",
        description=__doc__,
        epilog=f"experiments:\n{listed}\n\n{ADVICE}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = p.add_argument
    add("names", nargs="*", metavar="EXPERIMENT", help="default: all")
    add("--quick", action="store_true", help="small tables and few turns; times mean little")
    add("--threads", type=int, default=2, metavar="N", help="for timed work (default: 2)")
    add("--output", type=Path, metavar="FOLDER", help="default: one in build/experiments")

    add = p.add_argument_group("checking and publishing").add_argument
    add("--check", action="store_true", help="compare with the committed results")
    add("--against", type=Path, metavar="FOLDER", help="compare with these results instead")
    tolerance = f"by which a ratio of times may differ (default: {TIME_TOLERANCE})"
    add("--tolerance", type=float, default=TIME_TOLERANCE, metavar="FACTOR", help=tolerance)
    add("--keep", action="store_true", help="replace the committed results")
    report = "run nothing, but draw the committed results: into the manual, or else --output"
    add(
        "--report",
        action="store_true",
        help=f"{report}; with --check, see that the manual has them",
    )
    add("--results", type=Path, metavar="FOLDER", help="for --report: draw this whole run instead")

    add = p.add_argument_group("other data, in place of the defaults").add_argument
    add("--public", type=Path, metavar="FOLDER", help="with HIGGS, YearPredictionMSD or Epsilon")
    add("--table", type=Path, metavar="FILE", help="your own, which is read as train reads it")
    add(
        "--terms",
        type=Path,
        metavar="FILE",
        help="numbers to add, which are read as sum reads them",
    )
    add("--label", default="", metavar="COL")
    add("--weight", default="", metavar="COL")
    add("--ignore", default="", metavar="COLS")
    add("--categorical", default="", metavar="COLS")
    add("--objective", default="", choices=sources.OBJECTIVES, help="default: from the label")
    return p


def reading_of(options: argparse.Namespace) -> sources.Reading:
    return sources.Reading(**{f.name: getattr(options, f.name) for f in fields(sources.Reading)})


def own_path(options: argparse.Namespace) -> Path | None:
    path: Path | None = options.table or options.public or options.terms
    return path


def why_not(experiment: Experiment, options: argparse.Namespace) -> str:
    """Empty if it can run."""
    if options.terms and not experiment.takes_terms:
        return "takes no list of terms"
    if own_path(options) and not experiment.takes_tables:
        return "has inputs of its own, and takes no table"
    return f"needs {lacking}" if (lacking := experiment.lacks()) else ""


def chosen_experiments(options: argparse.Namespace) -> list[Experiment]:
    if unknown := [name for name in options.names if name not in EXPERIMENTS]:
        raise Failure(f"there is no experiment {unknown[0]}; choose from {', '.join(EXPERIMENTS)}")
    reasons = {name: why_not(EXPERIMENTS[name], options) for name in options.names or EXPERIMENTS}
    for name, reason in reasons.items():
        if reason and options.names:
            raise Failure(f"{name} {reason}")
        if reason and not own_path(options):
            print(f"{name} is left out, as it {reason}", file=sys.stderr)
    return [EXPERIMENTS[name] for name, reason in reasons.items() if not reason]


def check_options(options: argparse.Namespace) -> None:
    own_data = own_path(options)
    if options.threads < 1:
        raise Failure("--threads must be at least 1")
    if not options.tolerance > 1:
        raise Failure("--tolerance must be above 1")
    if sum(map(bool, (options.table, options.public, options.terms))) > 1:
        raise Failure("give only one of --table, --public and --terms")
    if reading_of(options) != sources.Reading() and not options.table:
        raise Failure("--label, --weight, --ignore, --categorical and --objective need --table")
    if own_data and (options.keep or (options.check and not options.against)):
        raise Failure("only the default tables' results are committed; use --against FOLDER")
    running_options = (own_data, options.names, options.quick, options.keep, options.against)
    if options.report and any(running_options):
        raise Failure("--report takes only --check, --output and --results")
    if options.results and not (options.report and options.output):
        raise Failure("--results needs --report and --output")


def own_tables(options: argparse.Namespace) -> dict[Source, str]:
    """With the hash of each."""
    if options.terms:
        source = sources.own_terms(options.terms)
        return {source: sources.hash_of_dataset(source.load())}
    if options.table:
        try:
            source = sources.own_table(options.table, reading_of(options))
        except Failure as failure:
            hint = "" if options.label else ". For a plain list of numbers, give --terms"
            raise Failure(f"{failure}{hint}") from failure
        return {source: sources.hash_of_dataset(source.load())}
    found = sources.public_sets(options.public) if options.public else {}
    return {source: sources.hash_of_files(paths) for source, paths in found.items()}


def report(options: argparse.Namespace) -> int:
    folder = options.output or BUILD / "experiments/committed"
    kept = options.results or COMMITTED / "full"
    found = {e: Findings.load(kept / f"{e.name}.json") for e in EXPERIMENTS.values()}
    exhibits = [exhibit for e in found for exhibit in write_exhibits(e, found[e], folder)]
    exhibits += write_run_numbers(found.values(), folder)
    print(f"The tables and figures are in {folder}", file=sys.stderr)
    if options.output and not options.check:
        return 0
    manual = manual_for(ROOT, exhibits, folder)
    stale = [p for p in manual if not p.exists() or p.read_text(encoding="utf-8") != manual[p]]
    for path in stale:
        if options.check:
            print(f"{path} is out of date; run experiments/run --report")
        else:
            replace_file(path, manual[path])
            print(f"Rewrote {path}")
    return Broken.status if stale and options.check else 0


def earlier_findings(folder: Path, chosen: list[Experiment], quick: bool) -> dict[str, Findings]:
    earlier = {e.name: Findings.load(folder / f"{e.name}.json") for e in chosen}
    if any(findings.origin["quick"] != quick for findings in earlier.values()):
        raise Failure(f"of this run and that in {folder}, only one is --quick")
    return earlier


def as_named_in(earlier: Findings, tables: dict[Source, str]) -> dict[Source, str]:
    """A table is known by its hash, so a renamed or shuffled file still compares."""
    names = {digest: name for name, digest in earlier.origin["tables"].items()}
    if names.keys() != set(tables.values()):
        theirs = ", ".join(names.values()) or "the default tables"
        raise Failure(
            f"the earlier {earlier.origin['experiment']} is of {theirs}, and this run has other "
            "rows, or other options for reading them"
        )
    return {replace(source, name=names[digest]): digest for source, digest in tables.items()}


def differs(findings: Findings, earlier: Findings, options: argparse.Namespace) -> bool:
    found = compare(findings.results, earlier.results, None if options.quick else options.tolerance)
    name, commit = findings.origin["experiment"], earlier.origin["commit"]
    compared = f"{found.values} values and {found.ratios} ratios of times"
    print(f"check {name}: of {compared} from {commit}, {len(found.differences) or 'none'} differ")
    if found.ratios and (changed := running.changed_conditions(findings, earlier)):
        print(f"  (those times had {', '.join(changed)})")
    print("".join(f"  {difference}\n" for difference in found.differences), flush=True)
    return bool(found.differences)


def run(options: argparse.Namespace) -> int:
    chosen, tables = chosen_experiments(options), own_tables(options)
    size = "quick" if options.quick else "full"
    whose = f"{path.resolve().name}-" if (path := own_path(options)) else ""
    folder = options.output or BUILD / f"experiments/{whose}{size}"
    checked = options.against or (options.check and COMMITTED / size)
    if checked and checked.resolve() == folder.resolve():
        raise Failure(f"this run would replace the results in {checked}; give another --output")
    earlier = earlier_findings(checked, chosen, options.quick) if checked else {}
    for findings in earlier.values():
        tables = as_named_in(findings, tables)
    plan = Plan(options.quick, options.threads, tuple(tables))
    origin = running.origin_of_run(plan, {source.name: digest for source, digest in tables.items()})
    start = time.monotonic()

    finished, failures, status = {}, [], 0
    for number, experiment in enumerate(chosen, 1):
        print(f"[{number}/{len(chosen)}] {experiment.name}: {experiment.question}", file=sys.stderr)
        try:
            findings = running.run(experiment, plan, origin, folder)
        except Failure as failure:  # the others may still run
            failures.append(f"{experiment.name}: {failure}")
            print(f"error: {failures[-1]}", file=sys.stderr)
            status = max(status, failure.status)
            continue
        finished[f"{experiment.name}.json"] = findings
        findings.save(folder / f"{experiment.name}.json")
        for table in write_exhibits(experiment, findings, folder):
            if isinstance(table, Table):
                print(f"{table.name}\n\n{markdown_table(table)}", flush=True)
        if earlier and differs(findings, earlier[experiment.name], options):
            status = max(status, Broken.status)

    taken = running.clock(time.monotonic() - start)
    print(f"That took {taken}. The results, tables and figures are in {folder}", file=sys.stderr)
    if failures:
        print(*(f"error: {failure}" for failure in failures), sep="\n", file=sys.stderr)
        return status
    for name, findings in finished.items() if options.keep else ():
        findings.save(COMMITTED / size / name)
    for experiment in chosen:  # so that the next run is a fresh one
        running.journal_path(folder, experiment).unlink()
    return status


def main() -> int:
    options = parser().parse_intermixed_args()
    try:
        check_options(options)
        return report(options) if options.report else run(options)
    except (Failure, OSError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return getattr(failure, "status", Failure.status)
    except KeyboardInterrupt:
        print("\nInterrupted. The same command goes on from here.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
