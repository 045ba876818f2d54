import csv
import json
import shutil
from pathlib import Path

import pytest

DUET = [(0, 72, 1), (1, 71, 1), (2, 72, 1), (0, 60, 2), (1, 62, 2), (2, 64, 2)]


def table(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


@pytest.fixture(autouse=True)
def files(fugue, tmp_path):
    """The fugue, a duet, and another program's duet whose voices, from 0, swap at the last note."""
    shutil.copy(fugue, tmp_path / "fugue.krn")
    truth = "".join(f"{onset}\t1\t{pitch}\t{part}\n" for onset, pitch, part in DUET)
    (tmp_path / "duet.tsv").write_text("onset\tduration\tpitch\tpart\n" + truth)
    other = "".join(f"{o},0.9,{pitch},{(part + (o == 2)) % 2}\n" for o, pitch, part in DUET)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "duet.csv").write_text("onset,duration,pitch,voice\n" + other)


def test_every_route_gives_the_same_scores(run):
    def scores(command):
        row = table(run(f"{command} --to tsv").stdout)[-1]
        return [row[name] for name in ("notes", "tr_precision", "tr_recall", "accuracy", "s_o")]

    expected = scores("vsep-eval --policy ga1 fugue.krn")
    assert 0.9 < float(expected[1]) < 1
    for format in "kern", "table", "tsv":
        assert scores(f"connect --policy ga1 --to {format} fugue.krn | vsep-eval") == expected
    for format in "midi", "musicxml":
        connect = f"connect --policy ga1 --to {format} fugue.krn"
        assert scores(f"{connect} | vsep-eval --reference fugue.krn") == expected


def test_stopping_trades_recall_for_precision_and_kern_keeps_the_connections(run):
    direct = json.loads(run("vsep-eval --policy ga1 fugue.krn --to json").stdout)["pooled"]
    whole, stopped = (
        json.loads(run(f"connect --policy ga1 --stop {s} fugue.krn | vsep-eval --to json").stdout)
        for s in (1, 0.25)
    )
    assert whole["pooled"] == direct
    assert stopped["pooled"]["tr_precision"] > direct["tr_precision"]
    assert stopped["pooled"]["tr_recall"] < direct["tr_recall"]
    assert stopped["pooled"]["connections"] == direct["connections"] // 4


def test_a_bad_piece_is_reported_and_the_others_are_pooled(run):
    result = run("vsep-eval --policy ga1 --to tsv fugue.krn absent.krn duet.tsv", status=1)
    fugue, duet, pooled = table(result.stdout)
    assert (pooled["piece"], int(pooled["notes"])) == ("pooled", int(fugue["notes"]) + 6)
    assert (duet["tr_f1"], duet["cc"]) == ("1.0", "")
    assert "absent.krn" in result.stderr


@pytest.mark.parametrize("references", ["duet.tsv", ".", "duet.tsv --reference fugue.krn"])
def test_another_programs_voices_against_a_reference(run, references):
    row = table(run(f"vsep-eval --to tsv --reference {references} out/duet.csv").stdout)[0]
    assert (float(row["tr_f1"]), float(row["accuracy"])) == (0.5, 4 / 6)


def test_wrong_links_are_listed(run):
    command = "vsep-eval --errors --reference duet.tsv out/duet.csv"
    rows = table(run(f"{command} --to tsv").stdout)
    assert [(r["beat"], r["from"], r["to"], r["from_part"], r["to_part"]) for r in rows] == [
        ("2.0", "d", "cc", "2", "1"),
        ("2.0", "b", "e", "1", "2"),
    ]
    assert run(command).stdout.count(", beat 3 ") == 2
    assert len(json.loads(run(f"{command} --to json").stdout)["pieces"][0]["errors"]) == 2
    assert "wrong links in out/duet.csv" in run(command).stdout


def test_a_truth_table_is_in_seconds_and_may_leave_notes_out(run, tmp_path):
    rows = [f"{onset / 2:.4f};{pitch};{part}\r\n".replace(".", ",") for onset, pitch, part in DUET]
    (tmp_path / "duet.truth.tsv").write_text("Onset;Pitch;Part\r\n" + "".join(rows[:-1]))
    result = run("vsep-eval --to tsv --reference duet.truth.tsv out/duet.csv")
    row = table(result.stdout)[0]
    assert (row["notes"], row["links"], row["wrong_links"]) == ("5", "3", "1")
    assert "not scored: 1" in result.stderr


@pytest.mark.parametrize("format", ["midi", "tsv", "table"])
def test_a_performance_is_scored_on_all_its_listed_notes(run, corpus, format):
    take = corpus / "test/performed/wtc2f01-1"
    connect = f"connect --policy ga1 --to {format} {take}.mid"
    row = table(run(f"{connect} | vsep-eval --to tsv --reference {take}.truth.tsv").stdout)[0]
    assert row["missing_notes"] == "0" and float(row["tr_f1"]) > 0.8


def test_changed_notes_are_noticed(run):
    changed = "connect --policy ga1 fugue.krn | sed '0,/4b-/s//4g/' | vsep-eval"
    result = run(changed, status=1)
    assert "changed" in result.stderr and not result.stdout
    assert "counted as errors: 1" in run(f"{changed} --reference fugue.krn").stderr


def test_the_use_of_staves_is_stated(run):
    result = run("connect --use-staves fugue.krn | tee voices.krn | vsep-eval")
    assert "--use-staves" in result.stdout
    assert table(run("vsep-eval --to tsv voices.krn").stdout)[-1]["used_staves"] == "1"


def test_names_stay_text(run, tmp_path):
    shutil.copy(tmp_path / "duet.tsv", tmp_path / "=[red]x.tsv")
    assert "=[red]x.tsv" in run("vsep-eval --policy ga1 =*").stdout
    assert table(run("vsep-eval --policy ga1 --to tsv =*").stdout)[0]["piece"] == "'=[red]x.tsv"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("vsep-eval out/duet.csv", "give a reference"),
        ("vsep-eval --reference fugue.krn out/duet.csv", "is it the same music"),
        ("vsep-eval --reference out fugue.krn", "no reference has its name"),
        ("vsep-eval --reference absent.krn duet.tsv", "absent.krn: no such file"),
        ("cut -f 1-3 duet.tsv | vsep-eval --reference - duet.tsv", "neither parts nor voices"),
        ("cut -f 1,3 duet.tsv | vsep-eval --reference - duet.tsv", "one column named part"),
    ],
)
def test_refusals(run, command, message):
    result = run(command, status=1)
    assert message in result.stderr and not result.stdout


def test_ga1_on_the_second_book(run, corpus):
    fugues = corpus / "test/wtc-ii"
    result = run(f"vsep-eval --mono --policy ga1 --to json {fugues}/*.krn")
    assert json.loads(result.stdout)["pooled"]["tr_f1"] >= 0.964


JOBS = Path(__file__).parents[1] / "cases" / "jobs"
AGAINST = f"--reference {JOBS}/ref.krn"


@pytest.mark.parametrize("program", ["vsep-eval", "vsep-show"])
@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{{}} {AGAINST} {JOBS}/rival-blank-cell.csv", "cell.csv:11: voice is empty"),
        (f"{{}} --policy ga1 {JOBS}/rival-blank-cell.csv", "cell.csv:11: voice is empty"),
        (f"{{}} {AGAINST} {JOBS}/rival-no-voice-column.csv", "no column named voice"),
        (f"sed s/voice/part/ {JOBS}/rival.csv | {{}} {AGAINST}", "no column named voice"),
        (f"contigs {JOBS}/ref.krn | {{}} {AGAINST}", "have no voices"),
        (f"{{}} {AGAINST} --merge {JOBS}/rival.csv", "need --policy"),
        (
            r"printf '**onset\t**duration\t**pitch\t**voice\n0\t1\t60\t1\n1\t1\t62\t.\n*-' | {}",
            ":3: voice",
        ),
    ],
)
def test_nothing_stands_in_for_a_rivals_missing_voices(run, program, command, message):
    result = run(command.format(program), status=1)
    assert message in result.stderr and not result.stdout


def test_every_format_says_whether_the_voices_are_ours(run):
    theirs = table(run(f"vsep-eval --to tsv {AGAINST} {JOBS}/rival.csv").stdout)[0]
    assert (theirs["tr_f1"], theirs["separated"]) == ("0.0", "0")
    assert "separated itself" in run("vsep-eval duet.tsv").stdout
    command = "vsep-eval --policy ga1 fugue.krn duet.tsv"
    result = run(f"{command} --to json")
    assert json.loads(result.stdout)["separated"] == 2
    assert "separated itself" in result.stderr
    assert {row["separated"] for row in table(run(f"{command} --errors --to tsv").stdout)} == {"1"}


@pytest.mark.parametrize("format", ["kern", "table", "tsv"])
def test_layers_are_the_truth(run, format):
    command = f"connect --policy ga1 --to {format} {JOBS}/layers.krn | vsep-eval --to tsv --layers"
    row = table(run(command).stdout)[0]
    assert (row["tr_f1"], row["accuracy"], row["true_links"]) == ("1.0", "1.0", "4")


def test_an_estimate_in_milliseconds_meets_a_truth_table_in_seconds(run, tmp_path):
    rows = table((JOBS / "milliseconds.csv").read_text().replace(",", "\t"))
    truth = "".join(f"{int(row['onset']) / 1000},{row['pitch']},{row['part']}\n" for row in rows)
    (tmp_path / "truth.csv").write_text("onset,pitch,part\n" + truth)
    command = f"sed s/part/voice/ {JOBS}/milliseconds.csv | vsep-eval --reference truth.csv"
    assert "--time-unit" in run(command, status=1).stderr
    assert table(run(f"{command} --time-unit ms --to tsv").stdout)[0]["tr_f1"] == "1.0"
