import csv

import pytest
from converter21.humdrum import HumdrumFile

from contigtools.separation.paper.features import FEATURES
from contigtools.separation.paper.weights import PUBLISHED

ENTRY = "**kern\t**kern\n*M2/4\t*M2/4\n=1\t=1\n2r\t2g\n=2\t=2\n4c\t2a\n4r\t.\n==\t==\n*-\t*-\n"


@pytest.fixture
def rows(run):
    def rows(command, input=""):
        return list(
            csv.DictReader(run(f"{command} --to tsv", input).stdout.splitlines(), delimiter="\t")
        )

    return rows


def test_candidates_with_their_place_notes_features_and_score(rows):
    listed = rows("score-conn --policy ga1", ENTRY)
    assert [(r["boundary"], r["rank"], r["bar"], r["beat"], r["notes"]) for r in listed] == [
        ("1", "1", "2", "0", "g>a"),
        ("1", "2", "2", "0", "g>c"),
        ("2", "1", "2", "1", "a=a"),
    ]
    for row in listed:
        score = sum(weight * float(row[name]) for name, weight in zip(FEATURES, PUBLISHED["ga1"]))
        assert float(row["score"]) == pytest.approx(score, abs=1e-5)


def test_bars_and_top_choose_among_the_same_rows(rows, fugue):
    everything = rows(f"score-conn --policy ga1 {fugue}")
    expected = [row for row in everything if 5 <= int(row["bar"]) <= 9 and row["rank"] == "1"]
    assert rows(f"score-conn --policy ga1 --bars 5-9 --top 1 {fugue}") == expected != []


@pytest.mark.parametrize("policy", ["ga1", "neural"])
def test_taken_is_the_order_of_connect(run, rows, fugue, policy):
    record = run(f"connect --policy {policy} {fugue} | grep '^!!!vsep-order:'").stdout
    taken = rows(f"score-conn --policy {policy} --taken {fugue}")
    assert [row["boundary"] for row in taken] == record.split()[1:]


def test_a_stopped_run_has_only_its_open_boundaries(rows, fugue):
    whole = rows(f"cat {fugue} | score-conn --policy ga1 --taken")
    rest = rows(
        f"connect --policy ga1 --stop 0.5 --to table {fugue} | score-conn --policy ga1 --taken"
    )
    assert [list(r.values())[1:] for r in rest] == [
        list(r.values())[1:] for r in whole[len(whole) // 2 :]
    ]


def test_the_table_is_valid_humdrum(run, fugue):
    humdrum = HumdrumFile()
    humdrum.readString(run(f"contigs {fugue} | score-conn --policy simims").stdout)
    assert humdrum.isValid and humdrum.maxTrack == 7 + len(FEATURES)
