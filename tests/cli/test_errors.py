"""Bad input gets exit status 2 and one message, and an existing model stays as it was."""

import json
import os
import resource

import pytest

GOOD = "x,w,y\n1,1,0.5\n2,1,1.5\n3,1,2.5\n4,1,3\n"
TRAIN = ("train", "rows.csv", "--label", "y", "-o", "model.json")


@pytest.fixture
def model(reprotree):
    reprotree.train(reprotree.write("rows.csv", GOOD), "--label", "y")
    path = reprotree.folder / "model.json"
    before = path.read_bytes()
    yield path
    assert path.read_bytes() == before
    assert not list(reprotree.folder.glob("*.tmp"))


def assert_says(message, *parts):
    assert [part for part in parts if part not in message] == [], message


@pytest.mark.parametrize(
    ("row", "column", "cause"),
    [
        ("5,1,", "y", "label is missing"),
        ("5,1,NA", "y", "label is missing"),
        ("5,1,inf", "y", "not finite"),
        ("5,-2,1", "w", "-2 is negative"),
        ("5,,1", "w", "weight is missing"),
        ("5,inf,1", "w", "not finite"),
    ],
)
def test_a_bad_label_or_weight_is_located(reprotree, model, row, column, cause):
    reprotree.write("rows.csv", f"{GOOD}\n{row}\n6,1,2\n")
    for command in TRAIN, ("verify", "rows.csv", "--label", "y"):
        message = reprotree.refuses(*command, "--weight", "w")
        assert_says(message, "rows.csv, line 7", f'column "{column}"', cause, "remove the row")


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        (["--depth", "3"], ['no option "--depth"', "train --help"]),
        (["--max-dep", "3"], ['no option "--max-dep"']),
        (["-z"], ['no option "-z"']),
        (["--json=yes"], ["no option"]),
        (["--rounds"], ["--rounds needs a value"]),
        (["--rounds", "ten"], ["rounds must be a whole number", '"ten"']),
        (["--max-depth", "129"], ["max-depth", "from 0 to 128"]),
        (["--threads", "0"], ["--threads", "from 1 to"]),
        (["--isa", "sse"], ["--isa must be one of", "avx2"]),
        (["--device", "cuda"], ["CUDA"]),
        (["--delimiter", ",,"], ["one character"]),
        (["--objective", "binary"], ["more than two values", "--objective"]),
        (["--metric", "logloss"], ["does not apply to a regression model", "rmse"]),
        (["--grid-bits", "2"], ["too small for 4 rows", "at least 3"]),
        (["--ignore", "x,w"], ["no column left to be a feature"]),
        (["--valid", "absent.csv"], ["absent.csv", "No such file"]),
        (["--resume", "model.json", "--eta", "0.2"], ["learning-rate 0.1", "cannot resume"]),
        (["--resume", "model.json", "--rounds", "5"], ["already has 100 rounds"]),
        (["-o", "absent/model.json"], ["absent/model.json", "cannot write"]),
        (["-o", "./rows.csv"], ["is an input"]),
        (["-o", "-"], ["needs a file"]),
        (["-o", "model.json.gz"], ["not compressed"]),
        (["--learning-rate", "1e300"], ["not finite", "learning rate"]),
    ],
    ids=lambda value: " ".join(value),
)
def test_a_bad_option_is_named(reprotree, model, options, parts):
    assert_says(reprotree.refuses(*TRAIN, *options), *parts)
    assert (reprotree.folder / "rows.csv").read_text() == GOOD


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ([], "name a command"),
        (["fit"], 'no command "fit"'),
        (["train", "rows.csv", "--label", "y"], "add -o"),
        (["train", "rows.csv", "-o", "model.json"], "--label"),
        (["predict", "model.json"], "MODEL DATA..."),
        (["predict", "rows.csv", "model.json"], "name the model first"),
        (["eval", "model.json", "rows.csv", "--metric", "auk"], "choose from rmse"),
        (["generate", "binary"], "add --rows"),
        (["generate", "spiral", "--rows", "5", "-o", "out.csv"], "choose an objective"),
        (["info", "more"], "expected `reprotree info`"),
    ],
    ids=str,
)
def test_a_bad_command_line_gets_a_remedy(reprotree, model, arguments, remedy):
    assert_says(reprotree.refuses(*arguments), remedy)


def test_an_absent_instruction_set_is_no_fallback(reprotree, model):
    present = json.loads(reprotree.run("info", "--json").stdout)["isas"]
    for isa in {"avx2", "avx512", "neon"} - set(present):
        assert_says(reprotree.refuses(*TRAIN, "--isa", isa), isa)


def test_too_many_classes_are_refused(reprotree, model):
    reprotree.write("rows.csv", "x,y\n" + "".join(f"{i},class{i}\n" for i in range(4097)))
    assert_says(reprotree.refuses(*TRAIN), 'column "y"', "limit of 4096")


def test_an_unknown_class_is_located(reprotree):
    reprotree.train(reprotree.write("rows.csv", "x,y\n1,cat\n2,dog\n"), "--label", "y")
    message = reprotree.refuses(
        "eval", "model.json", reprotree.write("new.csv", "x,y\n1,cat\n2,cow")
    )
    assert_says(message, "new.csv, line 3", '"cow"', "none of the model's classes")


@pytest.mark.parametrize(
    ("edit", "parts"),
    [
        (lambda text: text[: len(text) // 2], ["line", "cut short", "train it again"]),
        (lambda text: "", ["cut short"]),
        (lambda text: text.replace('"base_margins": [1', '"base_margins": [2'), ["edited"]),
        (lambda text: text.replace('"x"', '"z"'), ["edited"]),
        (lambda text: text.replace('"seed":"0"', '"seed":"1"'), ["edited"]),
        (lambda text: text.replace('"version": 2', '"version": 3'), ["version 3", "upgrade"]),
        (lambda text: '{"learner": {}}', ["not a reprotree model"]),
    ],
)
def test_a_damaged_model_is_refused(reprotree, model, edit, parts):
    damaged = reprotree.write("damaged.json", edit(model.read_text()))
    for command in ("predict", damaged, "rows.csv"), (*TRAIN, "--resume", damaged):
        assert_says(reprotree.refuses(*command), damaged, *parts)


def test_a_disk_that_fills_loses_nothing(reprotree, model):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    message = reprotree.refuses(*TRAIN, "--rounds", 50, preexec_fn=limit_files)
    assert_says(message, "model.json", "cannot write", "free some space")


def test_a_full_device_is_an_error(reprotree, model):
    assert_says(reprotree.refuses(*TRAIN, "-o", "/dev/full"), "No space left", "free some space")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        message = reprotree.refuses("predict", "model.json", "rows.csv", stdout=full)
    assert_says(message, "standard output", "No space left")


def test_the_output_never_replaces_data(reprotree):
    first, second = (reprotree.write(name, GOOD) for name in ("a.csv", "b.csv"))
    assert_says(reprotree.refuses("train", "--label", "y", "-o", first, second), "is not a model")
    with (reprotree.folder / first).open() as rows:
        message = reprotree.refuses("train", "-", "--label", "y", "-o", first, stdin=rows)
    assert_says(message, "is an input")
    assert (reprotree.folder / first).read_text() == GOOD


def test_writing_to_standard_output_by_name_keeps_a_log(reprotree, model):
    log = reprotree.folder / reprotree.write("log", "keep\n")
    for name in "/dev/stdout", "-":
        with log.open("a") as stream:
            reprotree.run("predict", "model.json", "rows.csv", "-o", name, stdout=stream)
    assert log.read_text() == "keep\n" + 2 * reprotree.run("predict", model, "rows.csv").stdout


def test_threads_that_cannot_start_are_no_difference(reprotree):
    reprotree.run("generate", "regression", "--rows", 300_000, "--features", 1, "-o", "rows.npy")
    environment = {**os.environ, "OMP_STACKSIZE": "4000000G"}
    reprotree.run("sum", "rows.npy", "--threads", 2, env=environment, status=2)


def test_training_goes_on_without_the_threads_that_the_system_refuses(reprotree):
    def ask_for_huge_stacks():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 46, resource.RLIM_INFINITY))

    reprotree.run("generate", "binary", "--rows", 5000, "-o", "rows.csv")
    train = ("rows.csv", "--label", "y", "--rounds", 3, "--schedule", "static")
    refused = reprotree.train(*train, "--threads", 8, preexec_fn=ask_for_huge_stacks)
    assert refused == reprotree.train(*train, "--threads", 1)
