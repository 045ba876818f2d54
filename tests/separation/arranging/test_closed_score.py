from pathlib import Path

import pytest

import contigtools
from tests.tools import hymns

JOBS = Path(__file__).parents[2] / "cases" / "jobs"

HYMN = b"""**kern\t**kern\t**text
*M4/4\t*M4/4\t*
=1\t=1\t=1
4G 4B\t4d 4g\tSing
4D 4A\t4d 4f#\tto
4E 4G\t4B 4e\tthe
4BB 4F#\t4B 4d\tday
==\t==\t==
*-\t*-\t*-
"""


def test_every_part_of_a_hymn_gets_the_words_and_a_singers_clef():
    kern = contigtools.separate(HYMN, voices=4, double=True).to_bytes().decode()
    records = [line.split("\t") for line in kern.splitlines()]
    assert ["4G", "Sing", "4B", "Sing", "4d", "Sing", "4g", "Sing"] in records
    clefs = next(record for record in records if record[0].startswith("*clef"))
    assert clefs[::2] == ["*clefF4", "*clefF4", "*clefG2", "*clefG2"]


def test_words_stay_on_their_staff_without_double():
    assert contigtools.separate(HYMN, voices=4).to_bytes().count(b"Sing") == 2


def lines(music, **options):
    """Each voice's pitches."""
    result = contigtools.separate(music.encode() if isinstance(music, str) else music, **options)
    notes = sorted(result.notes, key=lambda note: note.onset)
    return [[n.spelling for n in notes if n.voice == voice] for voice in sorted(result.names)]


def staff(*records):
    return "\n".join(["**kern", "*M4/4", "=1", *records, "*-", ""]).replace("|", "\t")


def test_a_choir_gets_its_names_clefs_and_sounds():
    result = contigtools.separate(HYMN, players="ssatb")
    assert list(result.names.values()) == ["Soprano 1", "Soprano 2", "Alto", "Tenor", "Bass"]
    score = result.to_score()
    assert [(part.recurse().getElementsByClass("Clef")[0].name) for part in score.parts] == [
        *["treble"] * 3,
        "treble8vb",
        "bass",
    ]
    assert {part.getInstrument().midiProgram for part in score.parts} == {52}
    first, second, *_ = lines(HYMN, players="ssatb")
    assert first == second == ["g", "f#", "e", "d"]


@pytest.mark.parametrize("format", ["kern", "table"])
def test_the_players_survive_a_file(format):
    result = contigtools.separate(HYMN, players="satb")
    (piece,) = contigtools.read(result.to_bytes(format))
    assert contigtools.Result(piece, piece.recorded).names == result.names


@pytest.mark.parametrize("options", [{"voices": 2, "double": True}, {"players": "sa"}])
def test_unison_bars_go_to_both_parts(options):
    upper, lower = lines(JOBS / "divisi-unison.musicxml", **options)
    assert " ".join(upper) == "g a b cc dd b ee dd cc b a dd b a g a b a g"
    assert " ".join(lower) == "g a b cc dd b cc b a g f# a b a g a g f# g"


def test_a_written_rest_is_heeded_and_a_hidden_one_is_not():
    def bar(rest):
        return staff("*^", f"2g|2{rest}", "2a|2f", "*v|*v")

    assert lines(bar("r"), players="sa") == [["g", "a"], ["f"]]
    assert lines(bar("ryy"), players="sa") == [["g", "a"], ["g", "f"]]
    assert lines(staff("*^", "2r|2g", "2a|2f", "*v|*v"), players="sa") == [["a"], ["g", "f"]]


def test_a_written_rest_is_heeded_in_musicxml_and_through_a_table():
    kern = staff("*^", "2g|2r", "2a|2f", "*v|*v").encode()
    table = contigtools.separate(kern).to_bytes("table")
    assert lines(table, players="sa") == [["g", "a"], ["f"]]
    abc = "X:1\nL:1/2\n%%score (S A) (T B)\nK:C\nV:S\nGA|\nV:A\nzF|\nV:T\nCC|\nV:B\nC,F,|\n"
    assert lines(abc, players="satb")[:2] == [["g", "a"], ["f"]]
    (piece,) = contigtools.read(abc.encode())
    own = [[n for n in piece.notes if (n.part, n.layer) == voice] for voice in hymns.VOICES]
    piece.references.append(("OTL", "Rest"))
    assert lines(hymns.closed_score(piece, own), players="satb")[:2] == [["g", "a"], ["f"]]


def test_a_stem_against_the_rule_makes_a_solo():
    def bars(stem):
        return staff("1g 1cc", "=2", f"2e{stem}", f"2f{stem}", "=3", "1g 1cc")

    assert lines(bars("\\"), players="sa") == [["cc", "cc"], ["g", "e", "f", "g"]]
    assert lines(bars("/"), players="sa")[0] == ["cc", "e", "f", "cc"]


@pytest.mark.parametrize("up, down", [("/", "\\"), ("", "")])
def test_voices_cross_as_their_stems_or_layers_say(up, down):
    pairs = [("cc", "e")] * 3 + [("f", "a")] + [("cc", "e")] * 4
    kern = staff("*^", *(f"8{a}{up}|8{b}{down}" for a, b in pairs), "*v|*v")
    assert lines(kern, players="sa") == [list(line) for line in zip(*pairs)]


def test_an_organ_beside_the_choir_passes_through():
    kern = '**kern|**kern\n*I"Organ|*I"Women\n2C 2G|2e 2g\n2D|2f\n*-|*-\n'.replace("|", "\t")
    result = contigtools.separate(kern.encode(), players="sa")
    assert list(result.names.values()) == ["Soprano", "Alto", "Organ"]
    assert lines(kern, players="sa") == [["g", "f"], ["e", "f"], ["G", "C", "D"]]


def test_a_fermata_and_dynamics_printed_once_reach_every_singer():
    kern = "**kern|**kern|**dynam\n1C 1G|1e 1cc;|p\n*-|*-|*-\n".replace("|", "\t")
    written = contigtools.separate(kern.encode(), players="satb").to_bytes("musicxml")
    assert (written.count(b"<fermata"), written.count(b"<p/>")) == (4, 4)


def test_of_a_unison_the_note_with_the_words_is_the_tunes():
    abc = "X:1\nT:T\nL:1/4\n%%score (S A) (T B)\nK:C\nV:S\nG2zGA2|\nw:a b c\nV:A\nD2G2G2|\n"
    (piece,) = contigtools.read(f"{abc}V:T\nB,2B,2D2|\nV:B\nG,2G,2D,2|\n".encode())
    own = [[n for n in piece.notes if (n.part, n.layer) == voice] for voice in hymns.VOICES]
    result = contigtools.separate(hymns.closed_score(piece, own), players="satb")
    assert [n.heads[0].lyrics for n in result.notes if n.voice == 1] == [("a",), ("b",), ("c",)]
