import random
import shutil
from fractions import Fraction as F
from io import BytesIO

import pytest

from contigtools.errors import InputError
from contigtools.formats.abc.reader import read
from contigtools.music.piece import Barline, Direction, Part
from contigtools.streams.cutting import cut
from tests.tools import compare_abc
from tests.tools.fuzz.tunes import random_tune
from tests.tools.xml_scores import notes_of


def tune(body, header="", key="C"):
    return read(f"X:1\nM:4/4\nL:1/4\n{header}\nK:{key}\n{body}\n".encode(), "test")


def pitches(piece):
    return [note.pitch for note in piece.notes]


def signs(piece, *kinds):
    quarter = piece.ticks_per_quarter
    return [(F(sign.time, quarter), sign.text) for sign in piece.signs if sign.kind in kinds]


def verse(piece, number=0):
    heads = [head for note in piece.notes for head in note.heads]
    return " ".join("".join(head.lyrics[number : number + 1]) or "." for head in heads)


def test_the_shared_cases(shared):
    paths = sorted((shared / "cases/reading").glob("abc-*.abc"))
    assert paths
    for path in paths:
        rows = path.with_suffix(".notes.tsv").read_text().splitlines()[1:]
        expected = sorted(tuple(map(F, row.split())) for row in rows)
        assert notes_of(read(path.read_bytes(), "test")) == expected, path.name


@pytest.mark.parametrize(
    ("key", "body", "expected"),
    [
        ("C", "C, C c c' C',", [48, 60, 72, 84, 60]),
        ("C", "^C c =C | __D ^^D | D", [61, 73, 60, 60, 64, 62]),
        ("C", "[I:propagate-accidentals octave] ^C c C", [61, 72, 61]),
        ("C", "%%propagate-accidentals not\n^C C", [61, 60]),
        ("C", "^C4- | C C", [61, 60]),
        ("C", "^F [K:G] F [K:F] F B", [66, 66, 65, 70]),
        ("F# minor", "C G D", [61, 68, 62]),
        ("BbMix", "A D", [68, 62]),
        ("Dmix=c", "F c", [66, 72]),
        ("D exp _b ^g", "F B G", [65, 70, 68]),
        ("HP", "c f g", [73, 78, 79]),
        ("Es", "E A", [63, 68]),
        ("none", "F [K:G] F [K:Bass] F [K:middle=d] F [K:none] F", [65, 66, 66, 66, 65]),
        ("C treble-8", "c [K:G] c [K:clef=treble] c", [60, 60, 72]),
        ("C octave=-1 t=3", "c", [63]),
        ("C sound=c_B", "c", [70]),
        ("C", "%%MIDI transpose -12\nc", [60]),
        ("C", '"Am" !D.C. al fine! +fermata+ [r:bad] C % d', [60]),
        ("C", "C |!d/e/ f|!g |\nA:|\n w: a b\nPlay this twice", [60, 74, 76, 77, 79, 69]),
        ("C", "C\n%%begintext\nface\n\n%%endtext\nN:a\n+:bed\nD", [60, 62]),
        ("A", "a =\ng", [81, 80]),
    ],
)
def test_pitches(key, body, expected):
    assert pitches(tune(body, key=key)) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("C2 C/ C// C3/2 C/4 [L:1/8] C", "2 1/2 1/4 3/2 1/4 1/2"),
        ("C>D C<{g}D C>>D C2>D C>", "3/2 1/2 1/2 0 3/2 7/4 1/4 3 1/2 1"),
        ("(3CDE (2CD (3:2:2C2D C", "2/3 2/3 2/3 3/2 3/2 4/3 2/3 1"),
        ("(5CzzzC [M:6/8] (5CzzzC", "2/5 2/5 3/5 3/5"),
        ("(3:2:5C(3CCCC C", "2/3 4/9 4/9 4/9 2/3 1"),
        ("(3C2C (3CCC", "4/3 2/3 2/3 2/3 2/3"),
        ("[C2E2]3/2 +CE+ [CE]>[DF]", "3 3 1 1 3/2 3/2 1/2 1/2"),
        ("[C-E][CE] [CE]-[CG] ^C-_D", "2 1 1 2 1 1 2"),
        ("C\n/D3\n/2 [C\nE\n]2", "1/2 3/2 2 2"),
    ],
)
def test_lengths(body, expected):
    piece = tune(body)
    found = [F(note.duration, piece.ticks_per_quarter) for note in piece.notes]
    assert found == list(map(F, expected.split()))
    assert not piece.notices


def test_a_chord_moves_on_by_its_first_note():
    assert notes_of(tune("[Da3]F")) == [(0, 1, 62), (0, 3, 81), (1, 1, 65)]


@pytest.mark.parametrize(
    ("body", "overlaid"),
    [
        ("C4 | D4 & e2 f2 | G4", [(4, 76), (6, 77)]),
        ("C4 | D4 |\n&& e4 | f4 | G4", [(0, 76), (4, 77)]),
        ("C2 (& C2 | D4 & e2 | f4 &) | G4", [(2, 76), (4, 77)]),
    ],
)
def test_overlays(body, overlaid):
    piece = tune(body)
    assert [(note.onset, note.pitch) for note in piece.notes if note.layer] == overlaid
    assert (piece.notes[-1].onset, [bar.time for bar in piece.barlines]) == (8, [0, 4, 8, 12])


def test_each_voice_keeps_its_own_fields_and_time():
    piece = tune("V:1\n[K:G][L:1/8] F8 |\nV:2\nF F\nV:1\nF8 |\nV:2\nF2 | Z2 | F", key="C")
    assert [(note.onset, note.pitch) for note in piece.notes if note.part == 1] == [
        (0, 66),
        (4, 66),
    ]
    assert [note.onset for note in piece.notes if note.pitch == 65] == [0, 1, 2, 12]


def test_staves_instruments_and_programs():
    header = (
        '%%score [Cl (S A)] {R | L}\nV:L\nV:R name="Organ"\n%%MIDI program 19\nV:A\n'
        'V:S nm=Choir\nV:Cl name="Clarinet in B\\u266d" transpose=-2\nV:X\nV:Y merge\n'
        "%%MIDI voice Cl instrument=72\n%%MIDI program 4 52\n%%MIDI program 6 0"
    )
    piece = tune("[V:L]C, [V:R]!p!C [V:A]E [V:S]G [V:Cl]d [V:X]e [V:Y]f", header)
    assert list(piece.parts.values()) == [
        Part("Clarinet in B♭", program=71, transposition=(-1, -2)),
        Part("Choir", program=52),
        Part("Organ", program=19),
        Part("Organ", program=19, staff=2),
        Part(),
    ]
    places = [(note.part, note.layer, note.spelling) for note in piece.notes]
    assert places[:5] == [(1, 0, "cc"), (2, 0, "g"), (2, 1, "e"), (3, 0, "c"), (4, 0, "C")]
    assert places[5:] == [(5, 0, "ee"), (5, 1, "ff")]
    assert signs(piece, "key_signature") == [(0, "")]
    assert piece.directions == [Direction(0, "dynamic", "p", (3, 4))]


def test_a_voice_joins_where_a_later_score_directive_names_it():
    piece = tune("%%score P\nV:P\nC4|C4|\n%%score S\nV:S\ne4|e4|\n%%score S P\ng4|\nV:P\nG4|")
    assert [(note.onset, note.part) for note in piece.notes] == [
        *[(0, 2), (4, 2), (8, 1), (12, 1), (16, 1), (16, 2)]
    ]
    assert [barline.time for barline in piece.barlines] == [0, 4, 8, 12, 16, 20]


def test_repeats_and_endings_are_kept_and_bars_numbered():
    piece = tune("C | D3 ::\n|: E |1 F4 :|[2 G4 || A4 |]")
    assert piece.barlines == [
        Barline(1, "1"),
        Barline(4, "", ":|!|:"),
        Barline(5, "2"),
        Barline(9, "3", ":|!"),
        Barline(13, "4", "||"),
        Barline(17, "", "="),
    ]
    assert signs(piece, "ending") == [(5, "1"), (9, "2"), (13, "")]


def test_signs():
    piece = tune('C4 |\nP:B\n[M:C|][K:Edor][Q:"Slow" 3/8=40] C4 |[M:2+3/8][Q:60] C', "Q:1/2=50")
    assert signs(piece, "meter", "mensuration") == [(0, "4/4"), (4, "2/2"), (4, "c|"), (8, "5/8")]
    assert signs(piece, "key", "key_signature") == [(0, ""), (0, "C"), (4, "f#c#"), (4, "e:dor")]
    assert signs(piece, "tempo") == [(0, "100"), (4, "60"), (8, "60")]
    assert signs(piece, "tempo_words", "section") == [(4, "B"), (4, "Slow")]


def test_markings():
    body = '{/d}.C (TE !<(!Hz {ga}"^dolce"!<)!G) "G7"WA !3!B\ns: !f! * * * u'
    piece = tune(body, "U:W=!tenuto!")
    assert [note.heads[0].marks for note in piece.notes] == [
        "q",
        "'",
        "t",
        "qq",
        "qq",
        "",
        "~",
        "v",
    ]
    assert [note.grace_order for note in piece.notes[:5]] == [-1, 0, 0, -2, -1]
    assert [note.pitch for note in piece.notes if note.heads[0].spans] == [64, 67]
    assert [item.text for item in piece.directions] == ["f", ";", "<", "dolce", "["]
    assert not piece.left_out


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("C z D- D {g}E\nw:Ky-ri_ e", "Ky- -ri . . e"),
        ("CDE|FG|A\nw:a~b|c - | d\\-e", "a b . . c- . -d-e"),
        ("CD|EF|\nw:a b|c\n+:d", "a b c d"),
        ("CD\nEF\nw:a b", ". . a b"),
        ("CD\nEF\nw:a b c d", "a b c d"),
        ("C2 & e e|D\nw:a b", "a . . b"),
        ("CD\nw:a\nEF\nw:* \\'e", "a . . é"),
    ],
)
def test_lyrics(body, expected):
    assert verse(tune(body)) == expected


def test_verses_and_surplus_syllables():
    piece = tune("CD\nw:one two-\nw:un deux trois\nE\nw:fold\nw:fin")
    assert (verse(piece), verse(piece, 1)) == ("one two- -fold", "un deux fin")
    assert piece.left_out == {"syllables without a note": 1}


@pytest.mark.parametrize(
    ("data", "title"),
    [
        (b'T:\\"Uber &eacute;t\\u00e9 \\ss\\/o 5\\% % no', "Über été ßø 5%"),
        ("T:Пісня".encode(), "Пісня"),
        (b"T:f\xfcr", "f\udcfcr"),
        (b"%%abc-charset iso-8859-5\nT:\xbf\xf6", "Пі"),
    ],
)
def test_text(data, title):
    assert read(b"X:1\n" + data + b"\nK:C\nC", "test").references == [("OTL", title)]


def test_whatever_is_skipped_is_told():
    piece = tune("C ? D\nV:2 perc\nEF\n\nGAB|c\nSome words | a remark")
    assert pitches(piece) == [60, 62]
    assert piece.left_out == {"notes after the empty line that ends the tune": 4}
    assert piece.notices == ["skipped '?' in 'C ? D', which is not ABC"]


def test_a_book_has_a_header_and_a_bad_tune_costs_only_itself():
    book = "L:1/2\nA book of cafe airs\n\nX:1\nK:C\nC\n\nX:2\nK:C\n[CE|\n\nX:3\nL:1/4\nK:C\nC|\n"
    first, bad, last = cut(BytesIO(book.replace("\n", "\r\n").encode()), "book")
    with pytest.raises(InputError, match="book:10: a chord opens"):
        bad.read()
    assert (notes_of(first.read()), notes_of(last.read())) == ([(0, 2, 60)], [(0, 1, 60)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X:1\n%%abc-include other.abc\nK:C\nC|", "2: abc-include"),
        ("X:1\nI:abc-charset runes\nK:C\nC|", "2: .*'runes'"),
        ("%PDF-1.4", "1: .*no K:"),
        ("L:0\n\nX:1\nK:C\nC", "file header, line 1: L: must"),
        ("X:1\nM:3/0\nK:C", "2: .*M:"),
        ('X:1\nK:C\nC "Am D|', "3: a text opens"),
        ("X:1\nK:C\nC\n{de F|", "4: grace notes"),
        ("X:1\nK:C\n%%begintext\nC|", "3: %%endtext"),
        ("X:1\nK:C\nC,,,,,,", "3: .*range"),
        ("X:1\nK:C\nZ999999", "3: .*200,000 bars"),
        ("X:1\nK:C\nC99999999", "longer than"),
        ("X:1\nK:C\nC/9973 C/9967 C/9949 C/9941", "divide a quarter"),
        ("X:1\nK:C\n" + "".join(f"[V:{n}]C" for n in range(600)), "3: .*512 voices"),
    ],
    ids=range(13),
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text.encode(), "test")


@pytest.mark.skipif(not shutil.which("abc2midi"), reason="needs abc2midi")
def test_random_tunes_sound_as_in_abc2midi():
    for seed in range(20):
        assert compare_abc.verdict(random_tune(random.Random(seed))) == ("the same", "")
