"""Tables as DCML, partitura and transcribers publish them."""

from fractions import Fraction
from pathlib import Path

import pytest

import contigtools
from contigtools.formats.tsv import reader as tsv
from contigtools.music import meter
from contigtools.music.piece import Touch
from tests.tools.random_pieces import values
from tests.tools.shortcuts import piece_of

PLAYED = [(0.013, 0.544, 72), (0.497, 1.058, 74), (1.031, 1.931, 76)]
DCML = """mc mn volta quarterbeats quarterbeats_all_endings duration_qb mc_onset mn_onset timesig \
staff voice duration tied tpc midi chord_id
1 0 . 0 0 0.5 0 5/8 6/8 1 1 1/8 1 -2 70 0
2 1 . 1/2 1/2 3.0 0 0 6/8 2 2 3/4 . 12 48 5
2 1 . 1/2 1/2 1.5 0 0 6/8 1 1 3/8 -1 -2 70 1
2 1 . 2 2 0.0 3/8 3/8 6/8 1 1 0 . 0 72 3
2 1 . 2 2 0.0 3/8 3/8 6/8 1 1 0 . 2 74 2
2 1 . 2 2 0.3333333333333333 3/8 3/8 6/8 1 1 1/12 . 3 69 4
3 2 1 . 7/2 1.5 0 0 6/8 1 1 3/8 . 1 67 6
4 2 2 7/2 13/2 1.5 0 0 6/8 1 1 3/8 . -1 65 7
6 4 . 19/2 25/2 2.0 0 0 2/4 1 1 1/2 . 4 64 8
"""


def read(text, unit=None):
    (piece,) = tsv.read(text.encode(), "x", unit)
    return piece


def dcml(*dropped):
    rows = [line.split() for line in DCML.splitlines()]
    kept = [at for at, name in enumerate(rows[0]) if name not in dropped]
    return "\n".join("\t".join(row[at].strip(".") for at in kept) for row in rows)


def seconds(piece):
    clock = meter.seconds(piece)
    spans = ((clock(n.onset), clock(n.onset + n.duration), n.pitch) for n in piece.notes)
    return [(round(start, 6), round(end, 6), pitch) for start, end, pitch in spans]


@pytest.mark.parametrize("dropped", [(), ("quarterbeats_all_endings",), ("duration_qb",)])
def test_dcml_ties_grace_notes_and_endings(dropped):
    (piece,) = contigtools.read(dcml(*dropped).encode())
    third = Fraction(1, 3)
    assert values(piece) == sorted(
        [(0, 2, 70), (0.5, 3, 48), (2, 0, 72), (2, 0, 74), (2, third, 69)]
        + [(3.5, 1.5, 67), (6.5, 1.5, 65), (12.5, 2, 64)]
    )
    assert [(n.part, n.layer, n.spelling, n.grace_order) for n in piece.notes[:4]] == [
        *[(1, 0, "b-", 0), (2, 1, "BB#", 0), (1, 0, "cc", -1), (1, 0, "dd", -2)]
    ]
    ticks = piece.ticks_per_quarter
    assert [line.time / ticks for line in piece.barlines] == [0.5, 3.5, 6.5, 9.5, 12.5]
    assert [sign.text for sign in piece.signs] == ["6/8", "1", "2", "2/4", ""]
    assert piece.recorded is None and not piece.report.lines()


def test_dcml_bars_alone_place_the_notes():
    piece = read(dcml("quarterbeats", "quarterbeats_all_endings"))
    assert values(piece)[:-1] == values(read(dcml()))[:-1]


def test_dcml_notes_that_cannot_be_placed_are_counted():
    piece = read(dcml("quarterbeats_all_endings", "mc_onset"))
    assert piece.report.lines() == ["left out: notes with no quarterbeats (1)"]


def test_our_table_of_a_dcml_table_is_ours():
    result = contigtools.separate(dcml().encode(), policy="ga1")
    back = piece_of(result.to_bytes("tsv"), "tsv")
    assert values(back) == values(result.piece) and list(back.recorded.voices) == result.voices


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("onset,offset,pitch", "{0},{1},{2}"),
        ("OnsetTime\tOffsetTime\tMidiPitch", "{0}\t{1}\t{2}"),
        ("onset_time,offset_time,midi_note,velocity", "{0},{1},{2},80"),
        ("start_time_s,end_time_s,pitch_midi,velocity,pitch_bend", "{0},{1},{2},80,1,1,0"),
        ("# onset,offset,note,velocity", "{0:.6f}\t{1:.6f}\t{2:.6f}\t80.000000"),
        ("onset_sec,duration_sec,onset_tick,duration_tick,pitch", "{0},{3},7,9,{2}"),
        ("Onset (ms);Duration (ms);Pitch", "{4:.0f};{5:.0f};{2}"),
        ("start,end,note", "{0},{1},{2}"),
    ],
)
def test_transcribers_tables_keep_their_seconds(header, row):
    rows = [row.format(a, b, p, b - a, 1000 * a, 1000 * (b - a)) for a, b, p in PLAYED]
    (piece,) = contigtools.read("\n".join([header, *rows]).encode())
    assert seconds(piece) == PLAYED and piece.is_performed
    assert piece.notes[0].touch == (Touch(0, 80) if "velocity" in header else None)
    again = piece_of(contigtools.separate(piece, policy="ga1").to_bytes("tsv"), "tsv")
    assert seconds(again) == PLAYED
    assert [note.played.onset for note in again.notes] == [onset for onset, _, _ in PLAYED]


@pytest.mark.parametrize(("unit", "end"), [("quarters", 250), ("seconds", 500), ("ms", 0.5)])
def test_the_unit_is_the_users_unless_the_header_states_it(unit, end):
    assert seconds(read("onset,duration,pitch\n0,500,60", unit)) == [(0, end, 60)]
    assert seconds(read("onset_sec,duration_sec,pitch\n0,2,60", unit)) == [(0, 2, 60)]
    ours = contigtools.separate([(0, 2, 60)], policy="ga1").to_bytes("tsv").decode()
    assert seconds(read(ours, unit)) == [(0, 1, 60)]


def test_played_quarter_notes_are_read_with_a_question():
    text = "onset,duration,pitch\n" + "".join(f"{a},{b - a:.3f},{p}\n" for a, b, p in PLAYED)
    assert "--time-unit" in read(text).notices[0] and not read(text, "quarters").notices


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dropped", [[], ["divs_pq"]])
def test_a_note_array_of_partitura_saved_as_csv(fugue, dropped):
    partitura, pandas = pytest.importorskip("partitura"), pytest.importorskip("pandas")
    array = partitura.load_kern(fugue).note_array(include_metrical_position=True)
    piece = read(pandas.DataFrame(array).drop(columns=dropped).to_csv())
    (source,) = contigtools.read(fugue)
    assert values(piece) == values(source)
    assert piece.recorded is None and len({note.part for note in piece.notes}) == 3
    assert (
        dropped
        or [line.time * source.ticks_per_quarter for line in piece.barlines[1:4]]
        == [line.time * piece.ticks_per_quarter for line in source.barlines if line.time][:3]
    )


@pytest.mark.parametrize("name", ["tsv-dcml.tsv", "tsv-quote.tsv", "kern-bare-duration.krn"])
def test_a_case_gives_its_notes(name):
    path = Path(__file__).parents[1] / "cases" / "reading" / name
    (piece,), (answer,) = map(contigtools.read, (path, path.with_suffix(".notes.tsv")))
    assert values(piece) == values(answer)


def test_a_published_header_may_be_retyped():
    array = "onset_div,duration_div,divs_pq,pitch,voice\n0,3,2,60,1\n0,3,2,48,2"
    for text in dcml(), array:
        header, rows = text.split("\n", 1)
        assert read(f"{header.replace('_', ' ').title()}\n{rows}") == read(text)
