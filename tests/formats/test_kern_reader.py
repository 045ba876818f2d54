from fractions import Fraction
from pathlib import Path

import pytest

from contigtools.errors import InputError
from contigtools.formats.kern.reader import read
from contigtools.limits import MAX_SPINES
from contigtools.music.piece import Direction, Sign, SpanEnd
from contigtools.streams.cutting import sources
from tests.tools.random_pieces import kern, values
from tests.tools.shortcuts import bytes_of

CASES = Path(__file__).parents[1] / "cases"
REFUSALS = {
    "empty": (1, "empty"),
    "merge-unequal": (6, "different times"),
    "no-duration": (5, "no duration"),
    "no-header": (1, "before the **kern"),
    "no-kern": (1, "no **kern"),
    "no-terminator": (4, "cut short"),
    "ragged-short": (5, "expected 2 fields"),
    "rhythm-mismatch": (5, "do not add up"),
    "spaces-for-tabs": (1, "tabs"),
}


def piece_of(*records):
    return read(kern(*records), "test")


@pytest.mark.parametrize("path", sorted(CASES.glob("valid/*.krn")), ids=lambda path: path.stem)
def test_valid_case_gives_its_notes(path):
    answers = sorted(path.parent.glob(f"{path.stem}.*notes.tsv"), reverse=True)
    expected = [
        sorted(tuple(map(Fraction, row.split())) for row in answer.read_text().splitlines()[1:])
        for answer in answers
    ]
    assert [values(source.read()) for source in sources([str(path)])] == expected


@pytest.mark.parametrize("path", sorted(CASES.glob("invalid/*.krn")), ids=lambda path: path.stem)
def test_invalid_case_is_refused_with_file_line_and_cause(path):
    line, cause = REFUSALS[path.stem]
    with pytest.raises(InputError) as refusal:
        next(sources([str(path)])).read()
    assert str(refusal.value).startswith(f"{path}:{line}: ")
    assert cause in refusal.value.cause


def test_parts_count_from_the_right_and_layers_from_the_left():
    piece = piece_of("**kern  **kern", "*  *^", "4C  4g  4e", "*x  *x  *", "4a  4D  4f")
    assert [(n.pitch, n.part, n.layer) for n in piece.notes] == [
        *[(67, 1, 0), (64, 1, 1), (48, 2, 0)],
        *[(69, 1, 0), (65, 1, 1), (50, 2, 0)],
    ]


def test_heads_keep_marks_and_slurs_but_not_beams_or_stems():
    first, second = piece_of("**kern", "(>[8.cn'/L", "16c]J", "4d#X;\\)").notes
    assert [head[1:4] for head in first.heads] == [
        ("8.", "n'", (SpanEnd("slur", 1, True),)),
        ("16", "", ()),
    ]
    assert (first.stem, second.stem, second.spelling, second.heads[0].marks) == (1, -1, "d#", "X;")


def test_many_tied_unisons_each_close_in_their_own_spine():
    piece = piece_of(*("  ".join([token] * 40) for token in ("**kern", "[4c", "4c]")))
    assert values(piece, "part") == [(0, 2, 60, part) for part in range(1, 41)]


def test_grace_notes_may_stand_before_another_spines_attack():
    piece = piece_of("**kern  **kern", "12c  8e", ".  8qf", ".  8qg", "6d  .", ".  8a")
    graces = [(n.onset, n.grace_order, n.pitch) for n in piece.notes if not n.duration]
    assert graces == [(6, -2, 65), (6, -1, 67)]
    assert (Fraction(1, 3), Fraction(2, 3), 62) in values(piece)


def test_a_held_note_may_be_joined_to_a_rest():
    piece = piece_of("**kern", "*^", "8r  2d", "*v  *v", "8c", "4e")
    assert values(piece) == [(0, 2, 62), (0.5, 0.5, 60), (1, 1, 64)]


def test_a_later_sub_spine_may_ring_on_past_a_join():
    piece = piece_of("**kern", "*^", "4e  2c", "*v  *v", "4f")
    assert values(piece) == [(0, 1, 64), (0, 2, 60), (1, 1, 65)]


def test_slips_of_real_editions_are_read_past():
    piece = piece_of("**kern  **text", "=1  -1", "16dd8q  .", "4FzF  .")
    assert values(piece) == [(0, 0, 74), (0, 1, 41)]


def test_what_is_left_out_is_counted():
    piece = piece_of("**kern  **cdata", "*ped  *", "! aside  !", "(4c]  1", "4eR  2", "4eTR  3")
    assert (len(piece.notes), len(piece.drums)) == (2, 1)
    assert piece.left_out == dict.fromkeys(
        ["**cdata spines", "comments", "slurs with one end", "ties with one end"],
        1,
    )


@pytest.mark.parametrize("meters", ["*M3/4  *M6/8  *M6/8", "*M6/8  *M6/8  *M3/4"])
def test_the_meter_is_that_of_most_parts(meters):
    piece = piece_of("**kern  **kern  **kern", meters, "4c  4d  4e")
    assert piece.signs == [Sign(0, "meter", "6/8")]


def test_numbered_sections_are_endings():
    piece = piece_of("**kern", "*>A", "4c", "*>A1", "4d", "*>A2", "4e", "*>B", "4f")
    endings = [(sign.time, sign.text) for sign in piece.signs if sign.kind == "ending"]
    assert endings == [(4, "1"), (8, "2"), (12, "")]


def test_dynamics_belong_to_their_staves_and_may_fall_within_a_note():
    piece = piece_of(
        "**kern  **kern  **dynam", "*staff2  *staff1  *staff1/2", "2C  2e  p <", ".  .  [ f"
    )
    assert piece.directions == [
        Direction(time, kind, text, (1, 2))
        for time, kind, text in [
            *[(0, "dynamic", "p"), (0, "hairpin", "<")],
            *[(4, "hairpin", "["), (4, "dynamic", "f")],
        ]
    ]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (["**kern", "4cccccccccc"], "MIDI range"),
        (["**kern", "4ce"], "two pitches"),
        (["**kern", "4n"], "no pitch"),
        (["**kern", "9" * 5000 + "c"], "not a kern rhythm"),
        (["**kern", "1%9999999c"], "longer than"),
        (["**kern", "999983c", "999979c", "999961c"], "divide a quarter"),
        (["  ".join(["**kern"] * (MAX_SPINES + 1))], "spines"),
        (["**kern", *("  ".join(["*^"] * 2**n) for n in range(11))], "spines"),
        (["**kern", " ".join(["4c"] * 200)], "at once"),
        (["**kern  **kern", "=1  4c"], "record of barlines"),
        (["**kern  **kern", "4c  =1"], "record of notes"),
        (["**kern  **text", "*v  *v"], "one type"),
    ],
)
def test_refusals(records, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        piece_of(*records)
    assert refusal.value.line


def test_control_characters_are_not_marks():
    assert piece_of("**kern", "\x004c'\x1b").notes[0].heads[0].marks == "'"


@pytest.mark.parametrize(("space", "stems"), [("4", 0), ("4yy", 0), ("4/", 1)])
def test_a_duration_alone_is_an_invisible_rest(space, stems):
    piece = piece_of("**kern", "*^", f"2cc  {space}", ".  4e", "2  4f", "*v  *v", "4g")
    assert values(piece) == [(0, 2, 72), (1, 1, 64), (2, 1, 65), (3, 1, 67)]
    assert piece.left_out["stems without a pitch"] == stems


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (["4c", "4#"], "no pitch"),
        (["4c", "4h"], "no pitch"),
        (["4c", "d", "e"], "'d' has no duration"),
        (["4c", "=", "d", "4e"], "'d' has no duration"),
        (["c", "d", "e"], "'c' has no duration"),
    ],
)
def test_a_slip_is_neither_a_rest_nor_chant(records, cause):
    with pytest.raises(InputError, match=cause):
        piece_of("**kern", *records)


@pytest.mark.parametrize("beside", [".", "r", "0r"])
@pytest.mark.parametrize("before", [[], ["1C  1e", "=  ="]])
def test_an_intonation_without_durations_becomes_grace_notes(before, beside):
    chant = [f"{beside}  c", ".  d", ".  f", "=||  =||"]
    piece = piece_of("**kern  **kern", *before, *chant, "1F  1a")
    start = 4 * bool(before)
    assert [(n.pitch, n.grace_order) for n in piece.notes[-5:-2]] == [(60, -3), (62, -2), (65, -1)]
    assert {(start, 4, 53), (start, 4, 69), (start, 0, 62)} < set(values(piece))
    assert piece.notices == ["unmeasured notes, read as grace notes: 3"]
    assert values(read(bytes_of(piece), "again")) == values(piece)


@pytest.mark.parametrize("beside", [".", "1r"])
def test_the_other_voices_wait_for_an_intonation_with_durations(beside):
    chant = ["=  =", f"{beside}  1c", ".  1d", ".  1f", "=  ="]
    assert values(piece_of("**kern  **kern", "1C  1e", *chant, "1F  1a"))[-2:] == [
        (16, 4, 53),
        (16, 4, 69),
    ]


def test_instructions_for_the_sources_spines_go():
    records = "filter: extract -s 2", "filter-keyboard: satb2gs", "system-decoration: [(s1,s2)]"
    text = "".join(f"!!!{record}\n" for record in records) + "**kern\n4c\n*-\n!!!OTL: A\n"
    piece = read(text.encode(), "test")
    assert piece.references == [("OTL", "A")] and piece.left_out == {"filter records": 1}


@pytest.mark.parametrize(
    ("records", "spellings"),
    [
        (["**kern", "*Iclars", "*Trd1c2", "4d", "4fn"], ["c", "e-"]),
        (["**kern", "*Trd1c2", "4d", "4fn"], ["d", "f"]),
        (["**kern", "*Trd0c0", "4d"], ["d"]),
        (["**kern  **kern", "*  *Trd4c7", "4C  (4gL 4b)"], ["e", "c", "C"]),
        (["**kern  **kern", "*  *Trd1c2", "*  *Trd7c12", "4C  4dd"], ["c", "C"]),
        (["**kern", "*Trd1c2", "4d", "*Trd2c3", "4e-"], ["c", "c"]),
    ],
)
def test_written_parts_are_read_as_they_sound(records, spellings):
    piece = piece_of(*records)
    assert [note.spelling for note in piece.notes] == spellings
    assert bool(piece.notices) != ("*Trd0c0" in records)


def test_a_written_part_keeps_its_transposition_and_gets_the_sounding_key():
    piece = piece_of("**kern", "*Iclars", "*k[]", "*a:", "*Trd1c2", "4a")
    assert [sign.text for sign in piece.signs] == ["b-e-", "g"]
    assert piece.parts[1].transposition == (-1, -2)


@pytest.mark.parametrize(("end", "cause"), [("4", "cut short"), ("4C 4e\n*-\t*-\n", "not spaces")])
def test_missing_fields_are_traced_to_their_cause(end, cause):
    with pytest.raises(InputError, match=f"expected 2 fields.*{cause}"):
        read(f"**kern\t**kern\n4C\t4e\n{end}".encode(), "test")
