import csv
import json
import os
import shlex
import shutil
import signal
import time
from pathlib import Path

import pytest

from tests.tools.counterpoint import compose

ROOT = Path(__file__).parents[2]
BATCH = "contigtools batch --policy ga1 in out"
NAMES = ["=1+1.krn", "a.krn", "a.tsv", "Dvořák's $(x)/étude 1.krn"]


@pytest.fixture(autouse=True)
def tree(tmp_path):
    for seed, name in enumerate(NAMES):
        score = compose(seed, 2, 30)
        path = tmp_path / "in" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(score.tsv() if name.endswith(".tsv") else score.kern())
    (tmp_path / "in" / "LICENSE.txt").write_text("not a score")


def summary(folder):
    with open(folder / "summary.tsv", encoding="utf-8") as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


def test_make_separates_a_tree_as_connect_would(run, tmp_path):
    inputs, outputs = tmp_path / "it's $in", tmp_path / "out put"
    (tmp_path / "in").rename(inputs)
    variables = shlex.join([f"IN={inputs}", f"OUT={outputs}", "OPTIONS=--policy ga1"])
    run(f"make -j -C '{ROOT}' batch {variables}")
    rows = summary(outputs)
    assert list(rows) == [f"./{name}" for name in NAMES]
    assert rows["./a.tsv"]["output"] == "./a.tsv.krn"
    assert rows["./a.krn"]["notes"] == str(len(compose(1, 2, 30).notes))
    expected = run("connect --policy ga1", (inputs / NAMES[3]).read_text()).stdout
    assert (outputs / NAMES[3]).read_text() == expected


def test_only_what_changed_is_redone(run, tmp_path):
    assert "4 separated, 0 up to date" in run(BATCH).stderr
    first = summary(tmp_path / "out")
    assert "0 separated, 4 up to date" in run(BATCH).stderr
    assert summary(tmp_path / "out") == first
    (tmp_path / "in/a.krn").write_text(compose(9, 3, 30).kern())
    os.utime(tmp_path / "in/a.krn", (0, 0))
    (tmp_path / "out/a.tsv.krn").unlink()
    assert "2 separated, 2 up to date" in run(BATCH).stderr
    assert "4 separated" in run(f"{BATCH} --stop 0.5").stderr


def test_a_bad_score_loses_its_old_result_and_stops_no_other(run, tmp_path):
    run(BATCH)
    (tmp_path / "in/a.krn").write_text("**kern\n4c\n*-\n**kern\n4c\t4d\n*-\n")
    (tmp_path / "in/b.krn").write_text("**kern\n4c\n*-\n**kern\n4d\n*-\n")
    assert "./a.krn:5: " in run(BATCH, status=1).stderr
    rows = summary(tmp_path / "out")
    assert [file for file, row in rows.items() if row["status"] != "ok"] == ["./a.krn"]
    assert rows["./b.krn"]["pieces"] == "2"
    assert not (tmp_path / "out/a.krn").exists()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("score", ["**kern\n4c\n*-\n", "**kern\n4c\t4d\n*-\n"], ids=["good", "bad"])
def test_what_is_in_the_way_is_refused_by_name_and_left(run, tmp_path, score):
    run("rm -r in/*; mkdir in/linked in/filed elsewhere")
    names = ["edited", "locked", "source", "own", "link", "broken", "folder", "linked/a", "filed/a"]
    for name in names[:3]:
        (tmp_path / f"in/{name}.krn").write_text("**kern\n4e\n*-\n")
    run(BATCH)
    for name in [*names, "fine"]:
        (tmp_path / f"in/{name}.krn").write_text(score)
    run(
        "ln -sf ../out/source.krn in/source.krn; cd out; echo '!! mine' >> edited.krn;"
        "chmod a-w locked.krn; echo mine | tee own.krn filed summary.tsv ../elsewhere/a.krn;"
        "ln -s ../elsewhere/a.krn link.krn; ln -s gone broken.krn; ln -s ../elsewhere linked;"
        "mkdir folder.krn"
    )
    before = contents(tmp_path)
    messages = run(BATCH, status=1).stderr
    for name in [*(f"{name}.krn" for name in names[:-2]), "linked", "filed", "summary.tsv"]:
        assert f"OUT/{name} is in the way" in messages
    after = contents(tmp_path)
    assert all(after[path] == data for path, data in before.items())
    assert (tmp_path / "out/broken.krn").is_symlink()
    assert (tmp_path / "out/fine.krn").exists() == ("\t" not in score)


def test_swapped_arguments_harm_no_score(run, tmp_path):
    run(BATCH)
    before = contents(tmp_path / "in")
    assert (
        "OUT/a.krn is in the way" in run("contigtools batch --policy ga1 out in", status=1).stderr
    )
    assert before.items() <= contents(tmp_path / "in").items()


def test_an_impossible_name_fails_that_score_alone(run, tmp_path):
    long = "x" * 251 + ".tsv"
    shutil.copy(tmp_path / "in/a.tsv", tmp_path / "in" / long)
    (tmp_path / "in/loop.krn").symlink_to("loop.krn")
    assert "4 separated, 0 up to date, 2 failed" in run(BATCH, status=1).stderr
    assert summary(tmp_path / "out")[f"./{long}"]["message"] == f"./{long}: file name too long"


def test_a_folder_of_the_first_release_is_taken_over_where_it_is_unchanged(run, tmp_path):
    run(BATCH)
    out = tmp_path / "out"
    for path in (out / ".contigtools").iterdir():  # that release wrote each after its result
        record = json.loads(path.read_text())
        path.unlink()
        if "row" in record:
            path.write_text(json.dumps({"stamp": "0", "row": record["row"]}))
    time.sleep(0.05)
    (out / "a.krn").write_text("mine")
    earlier = (out / "a.tsv.krn").read_bytes()
    messages = run(f"{BATCH} --stop 0.5", status=1).stderr
    assert "OUT/a.krn is in the way" in messages and "3 separated" in messages
    assert (out / "a.krn").read_text() == "mine"
    assert (out / ".contigtools/earlier/a.tsv.krn").read_bytes() == earlier


def test_a_failed_write_leaves_no_half_file(run, tmp_path):
    (tmp_path / "in/a.krn").write_text(compose(0, 3, 1500).kern())
    assert "file too large" in run(f"ulimit -f 4; {BATCH} -j 1", status=1).stderr
    assert {path.name for path in (tmp_path / "out").iterdir()} == {".contigtools", "=1+1.krn"}


def test_results_never_become_or_replace_inputs(run):
    assert "overwrite" in run("contigtools batch --policy ga1 in in/.", status=1).stderr
    twice = "contigtools batch --policy ga1 in in/out; " * 2
    assert "0 separated, 4 up to date" in run(twice).stderr


@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_the_documented_parallel_recipe(run, tmp_path):
    blocks = (ROOT / "docs/batch.md").read_text().split("```")
    (recipe,) = (block.removeprefix("sh\n") for block in blocks[1::2] if "parallel" in block)
    (tmp_path / "in").rename(tmp_path / "scores")
    (tmp_path / "machines").write_text(":\n")  # this machine, without ssh
    run(f"export PARALLEL_HOME=$PWD/.parallel; {recipe}")
    expected = run(shlex.join(["connect", "--to", "tsv", f"scores/{NAMES[3]}"])).stdout
    assert (tmp_path / "scores" / f"{NAMES[3]}.tsv").read_text() == expected


def test_an_interrupted_run_leaves_only_whole_results_and_can_go_on(run, start, tmp_path):
    (tmp_path / "in/z.krn").write_text(compose(0, 4, 8000).kern())
    process = start(f"{BATCH} -j 2")
    while not (tmp_path / "out/a.krn").exists():
        assert process.poll() is None
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGINT)
    assert process.stderr.read() == b""
    left = {path: path.read_bytes() for path in tmp_path.glob("out/*") if path.is_file()}
    assert left and all(b"\n*-" in data for data in left.values())
    assert ", 0 up to date" not in run(BATCH).stderr


def test_linked_folders_are_followed_and_a_named_pipe_is_not_waited_for(run, fugue):
    run(
        f"mkdir tree real && cp {fugue} real/a.krn && ln -s ../real tree/linked && ln -s .. tree/up"
    )
    run("ln -s ../tree real/back && mkfifo tree/pipe.krn")
    assert (
        "1 separated, 0 up to date, 1 failed" in run("contigtools batch tree out", status=1).stderr
    )
    run("test -s out/linked/a.krn")
