"""What we write as JSON has one spelling, whichever jansson the program runs with."""

TABLE = "x,y\n1,1e16\n2,12345678901234568\n3,1e17\n4,0.1\n"
ONE_TREE = ("--rounds=1", "--learning-rate=1", "--reg-lambda=0", "--base-score=0")


def test_reals_near_1e16_in_a_model_and_its_export(reprotree):
    reprotree.train(reprotree.write("rows.csv", TABLE), "--label", "y", *ONE_TREE)
    model = (reprotree.folder / "model.json").read_text()
    assert ",10000000000000000.0," in model
    assert ",1e17," in model
    reprotree.run("export", "model.json", "-o", "x.json")
    assert ",1.00000003e16," in (reprotree.folder / "x.json").read_text()


def test_reals_near_1e16_in_results(reprotree):
    terms = reprotree.write("terms.txt", "1e16\n2345678901234568\n")
    assert ": 12345678901234568.0" in reprotree.run("sum", terms, "--json").stdout
    running = reprotree.run("sum", terms, "--operation", "scan", "--json").stdout
    assert " 10000000000000000.0," in running
