import doctest
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import contigtools
from contigtools import InputError
from tests.tools.counterpoint import compose

ROOT = Path(__file__).parents[1]
ROWS = [note[:3] for note in compose(3, 3, 120).notes]
NAMES = ["onset", "duration", "pitch"]


def structured(**columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns))


def column(index, dtype, scale=1, shift=0):
    return np.array([row[index] * scale + shift for row in ROWS], dtype)


@pytest.mark.filterwarnings("ignore:::partitura")
def test_the_examples_in_the_docs(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile("docs/api.md", module_relative=False)
    assert attempted and not failed


def test_importing_the_package_loads_nothing_else(run):
    code = "import sys; old = set(sys.modules); import contigtools; print(*set(sys.modules) - old)"
    assert run(f"python -c '{code}'").stdout == "contigtools\n"


@pytest.mark.parametrize(
    "notes",
    [
        iter(ROWS),
        [dict(zip(NAMES, row)) for row in ROWS],
        np.array(ROWS, float),
        pd.DataFrame(np.array(ROWS, float), columns=NAMES, index=range(len(ROWS), 0, -1)),
        structured(
            onset_quarter=column(0, "f4", shift=-1),  # a pickup
            duration_quarter=column(1, "f4"),
            pitch=column(2, "i4"),
            voice=column(2, "i4"),
        ),
        structured(
            onset_div=column(0, "i4", 12),
            duration_div=column(1, "i4", 12),
            divs_pq=column(0, "i4", 0, 12),
            pitch=column(2, "i4"),
        ),
    ],
)
def test_every_kind_of_table_gives_exact_notes_and_labels_in_its_own_order(notes):
    result = contigtools.separate(notes, policy="ga1")
    ticks = result.piece.ticks_per_quarter
    assert [(Fraction(note.duration, ticks), note.pitch) for note in result.notes] == [
        row[1:] for row in ROWS
    ]
    assert result.voices == contigtools.separate(ROWS[::-1], policy="ga1").voices[::-1]


def test_a_performance_array_in_seconds():
    notes = structured(
        onset_sec=np.array([0.013, 0.021, 0.497, 0.523, 1.031, 1.017], "f4"),
        duration_sec=np.array([0.531, 0.457, 0.561, 0.433, 0.9, 0.9], "f4"),
        pitch=np.array([72, 48, 74, 47, 76, 48]),
    )
    assert contigtools.separate(notes, policy="ga1").voices == [1, 2, 1, 2, 1, 2]


def test_a_saved_result_is_what_connect_writes_and_can_be_evaluated(run, fugue, tmp_path):
    result = contigtools.separate(fugue, policy="ga1", stop=0.5)
    result.save(tmp_path / "saved.krn")
    expected = run(f"connect --policy ga1 --stop 0.5 '{fugue}'").stdout
    assert (tmp_path / "saved.krn").read_text() == expected
    assert contigtools.evaluate(tmp_path / "saved.krn") == contigtools.evaluate(result)


def test_any_programs_parts_can_be_scored_against_a_reference(fugue):
    result = contigtools.separate(fugue, policy="ga1")
    scores = contigtools.evaluate(result.to_bytes("musicxml"), reference=fugue)
    assert scores.f1 == contigtools.evaluate(result).f1
    assert contigtools.evaluate(fugue, reference=fugue.read_bytes()).f1 == 1


@pytest.mark.parametrize(
    "music, options, message",
    [
        ("gone.krn", {}, "gone.krn: no such file"),
        (b"**kern\n4c\n*-\n" * 2, {}, "several pieces"),
        (7, {}, "expected a path"),
        ([(0, 1)], {}, "rows of onset, duration and pitch"),
        ({"onset": [0], "pitch": [60]}, {}, "no duration"),
        ({"onset": [0, 1], "duration": [1], "pitch": [60]}, {}, "differ in length"),
        ([(0, 1, 600)], {}, "600"),
        (ROWS, {"stop": 2}, "0 to 1"),
    ],
)
def test_refusals(music, options, message):
    with pytest.raises(InputError, match=message):
        contigtools.separate(music, policy="ga1", **options)
