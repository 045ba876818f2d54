from fractions import Fraction as F

import pytest

from contigtools.errors import InputError
from contigtools.formats.mei.reader import read
from contigtools.formats.musicxml.reader import read as read_musicxml
from contigtools.music.piece import Part
from tests.tools.compare_mei import by_verovio, compare
from tests.tools.xml_scores import answer, cases, markings_of, notes_of

ONE_STAFF = '<staffGrp><staffDef n="1"/></staffGrp>'
PIANO = '<staffGrp label="Piano" symbol="brace"><staffDef n="1"/><staffDef n="2"/></staffGrp>'


def note(pitch, dur=4, more="", inner=""):
    """`pitch` is like "c4"."""
    length = f'dur="{dur}"' if dur else ""
    return f'<note pname="{pitch[0]}" oct="{pitch[1]}" {length} {more}>{inner}</note>'


def bar(*staves, beside="", more=""):
    """Each staff is one layer's content, or a list of them."""
    body = "".join(
        f'<staff n="{n}">'
        + "".join(
            f"<layer>{each}</layer>" for each in ([staff] if isinstance(staff, str) else staff)
        )
        + "</staff>"
        for n, staff in enumerate(staves, 1)
    )
    return f"<measure {more}>{body}{beside}</measure>"


def section(*bars, staves=ONE_STAFF, more=""):
    definition = f'<scoreDef meter.count="2" meter.unit="4" {more}>{staves}</scoreDef>'
    return f"{definition}<section>{''.join(bars)}</section>"


def document(body, head=""):
    return (
        f'<mei xmlns="http://www.music-encoding.org/ns/mei"><meiHead>{head}</meiHead>'
        f"<music><body>{body}</body></music></mei>"
    ).encode()


def movement(*bars, **options):
    return f"<mdiv><score>{section(*bars, **options)}</score></mdiv>"


def piece_of(*bars, **options):
    return read(document(movement(*bars, **options)), "test")


def pitches(piece):
    return [pitch for *_, pitch in notes_of(piece)]


def onsets(piece):
    return [onset for onset, *_ in notes_of(piece)]


C, D, E, LONG = note("c4"), note("d4"), note("e4"), note("g4", 2)


@pytest.mark.parametrize("path", cases("mei-*.mei"), ids=lambda path: path.stem)
def test_cases(path):
    assert notes_of(read(path.read_bytes(), "test")) == answer(path)


@pytest.mark.parametrize("key", ['keysig="1s"', 'key.sig="1s"'])
def test_accidentals_follow_key_bar_and_tie(key):
    first = bar(note("f4", 8) + note("c4", 8, 'accid="s"') + note("c4", 4, 'tie="i"'))
    second = bar(
        note("c4", 4, 'tie="t"') + note("c4", 8) + note("f4", 8, inner='<accid accid="n"/>')
    )
    assert pitches(piece_of(first, second, more=key)) == [66, 61, 61, 60, 65]


def test_an_accidental_holds_for_later_notes_of_every_layer():
    layers = [D + C, note("c4", 4, 'accid="s"') + '<keySig sig="1f"/>' + note("b4")]
    assert pitches(piece_of(bar(layers))) == [61, 62, 61, 70]


def test_a_file_that_spells_accidentals_out_is_believed():
    spelled = bar(note("b4", 2, 'accid.ges="f"')) * 40
    piece = piece_of(spelled, bar(note("b4", 2)), more='keysig="1f"')
    assert (pitches(piece)[-2:], len(piece.notices)) == ([70, 71], 1)


def test_a_clarinet_keeps_its_own_key_when_the_score_changes():
    clarinet = '<staffDef n="1" keysig="0" trans.semi="-3" trans.diat="-2" label="Cl."/>'
    bars = bar(note("f5", 2)), '<scoreDef keysig="4s"/>', bar(note("f5", 1) + note("c5"))
    piece = piece_of(*bars, staves=clarinet, more='keysig="3s"')
    assert [item.spelling for item in piece.notes] == ["dd", "dd#", "a"]
    assert piece.parts == {1: Part("Cl.", transposition=(-2, -3))}
    assert [sign.text for sign in piece.signs if "key" in sign.kind] == ["f#c#g#", "f#c#g#d#"]


def test_an_octave_line_moves_notes_that_do_not_say_how_they_sound():
    line = '<octave staff="1" dis="8" dis.place="above" tstamp="2" tstamp2="1m+1"/>'
    piece = piece_of(bar(C + D, beside=line), bar(note("e4", 4, 'oct.ges="5"') + C))
    assert pitches(piece) == [60, 74, 76, 60]


@pytest.mark.parametrize(
    "first, tie",
    [
        ('tie="i"', ""),
        ("", '<tie startid="#a" endid="#b"/>'),
        ("", '<tie staff="1" tstamp="1" tstamp2="1m+1"/>'),
        ("", '<tie staff="1" tstamp="1" endid="#b"/>'),
    ],
)
def test_ties(first, tie):
    opening = bar(note("c4", 2, f'xml:id="a" accid="s" {first}'), beside=tie)
    assert notes_of(piece_of(opening, bar(note("c4", 2, 'xml:id="b"')))) == [(0, 4, 61)]


def triplet(first="", middle="", last=""):
    return note("c4", 8, first) + note("d4", 8, middle) + note("e4", 8, last) + C


@pytest.mark.parametrize(
    "layer, span",
    [
        (triplet('xml:id="a"', "", 'xml:id="b"'), 'startid="#a" endid="#b"'),
        (triplet('xml:id="a"', "", 'xml:id="b"'), 'plist="#a #b"'),
        (triplet(), 'staff="1" tstamp="1" tstamp2="0m+1.667"'),
        (triplet('tuplet="i1"', 'tuplet="m1"', 'tuplet="t1"'), ""),
    ],
)
def test_tuplets(layer, span):
    piece = piece_of(bar(layer, beside=f'<tupletSpan num="3" numbase="2" {span}/>'))
    assert onsets(piece) == [0, F(1, 3), F(2, 3), 1]


def test_any_tuplet_is_exact():
    layer = f'<tuplet num="37" numbase="1">{C}</tuplet>{D}'
    assert onsets(piece_of(bar(layer))) == [0, F(1, 37)]


@pytest.mark.parametrize(
    "layer, expected",
    [
        ("<space/>" + note("c4", 8), [(F(3, 2), F(1, 2), 60)]),
        (note("c4", 8) + note("d4", None), [(0, F(1, 2), 60), (F(1, 2), F(1, 2), 62)]),
        (note("c4", 4, 'dots="1"') + note("d4", None), [(0, F(3, 2), 60), (F(3, 2), F(1, 2), 62)]),
        (f"<chord>{LONG}{C}</chord>{D}", [(0, 1, 60), (0, 2, 67), (1, 1, 62)]),
        (f"<fTrem>{LONG}{note('c4', 2)}</fTrem>", [(0, 1, 67), (1, 1, 60)]),
        (note("c4", "long", 'dur.ges="2"'), [(0, 2, 60)]),
        (note("c4", 4, inner="<dot/>"), [(0, F(3, 2), 60)]),
    ],
)
def test_lengths(layer, expected):
    assert notes_of(piece_of(bar(layer))) == expected


def test_a_note_may_be_drawn_across_the_barline():
    piece = piece_of(bar(C + note("d4", 2, 'dur.ges="4"')), bar('<space dur="4"/>' + E))
    assert notes_of(piece) == [(0, 1, 60), (1, 2, 62), (3, 1, 64)]


def test_a_whole_rest_lasts_its_bar():
    assert onsets(piece_of(bar(LONG), bar('<rest dur="1"/>'), bar(LONG))) == [0, 4]


@pytest.mark.parametrize(
    "signs, expected",
    [
        (["<mRpt/>"], [62, 64]),
        (["<halfmRpt/>" + C], [64, 60]),
        ([C + "<beatRpt/>"], [60, 60]),
        (["<mRpt2/>", "<mSpace/>"], [67, 62, 64]),
        (["<mRpt2/>"], [67, 62, 64]),
        (['<multiRpt num="2"/>', "<mRpt/>"], [67, 62, 64, 62, 64]),
    ],
)
def test_repeat_signs(signs, expected):
    piece = piece_of(bar(LONG), bar(D + E), *map(bar, signs), bar(note("c5", 2)))
    assert pitches(piece) == [67, 62, 64, *expected, 72]
    assert sum(item.duration for item in piece.notes) == piece.length


def test_a_rest_of_several_bars():
    piece = piece_of(bar('<multiRest num="3"/>', more='n="1" right="dbl"'), bar(LONG, more='n="4"'))
    assert onsets(piece) == [6]
    assert [line[1:] for line in piece.barlines[1:4]] == [("2", ""), ("3", ""), ("4", "||")]


def test_copies_may_point_forward_and_to_copies():
    tied = note("c4", 4, 'xml:id="a"') + note("c4", 4, 'xml:id="b"')
    original = bar(tied, beside='<tie startid="#a" endid="#b"/>', more='xml:id="m"')
    copies = '<measure copyof="#n"/><measure xml:id="n" copyof="#m"/>'
    piece = piece_of(copies, original, bar('<note copyof="#a" pname="e"/><note sameas="#b"/>'))
    assert notes_of(piece) == [(0, 2, 60), (2, 2, 60), (4, 2, 60), (6, 1, 64), (7, 1, 60)]


@pytest.mark.parametrize(
    "markup",
    [
        f"<app><rdg>{C}</rdg><lem>{D}</lem></app>",
        f"<app><rdg>{D}</rdg><rdg>{C}</rdg></app>",
        f"<choice><sic>{C}</sic><corr><supplied>{D}</supplied></corr></choice>",
        f"<subst><del>{C}</del><add>{D}</add></subst>",
        f"<restore><del>{D}</del></restore><del>{C}</del>",
    ],
)
def test_one_reading_is_chosen(markup):
    piece = piece_of(bar(markup + E))
    assert (notes_of(piece), piece.left_out) == ([(0, 1, 62), (1, 1, 64)], {"variant notes": 1})


def test_ossias_are_counted_and_drums_set_aside():
    ossia = (
        f'<ossia><staff><layer>{C}</layer></staff><staff n="2"><layer>{D}</layer></staff></ossia>'
    )
    piece = piece_of(bar('<clef shape="perc"/>' + E, beside=ossia))
    assert (pitches(piece), piece.left_out) == ([62], {"ossia notes": 1})
    assert [note.spelling for note in piece.drums] == ["e"]


@pytest.mark.parametrize(
    "definition, place",
    [
        ('notationtype="tab.guitar">', 'tab.course="2" tab.fret="3"'),
        ('tab.strings="e4 b3f g3">', 'tab.string="2" tab.fret="4"'),
        (
            '><tuning><course n="2" pname="c" accid="s" oct="4"/></tuning>',
            'tab.course="2" tab.fret="1"',
        ),
    ],
)
def test_tunings(definition, place):
    staves = f'<staffDef n="1" {definition}</staffDef>'
    assert pitches(piece_of(bar(f'<note dur="2" {place}/>'), staves=staves)) == [62]


def test_instruments_and_cross_staff_notes():
    flute = '<staffDef n="3"><label>Fl.</label><instrDef midi.instrnum="73"/></staffDef>'
    staves = f"<staffGrp>{PIANO}{flute}</staffGrp>"
    piece = piece_of(bar(C + note("g3", 4, 'staff="2"'), "<mRest/>", LONG), staves=staves)
    assert list(piece.parts.values()) == [
        Part("Piano"),
        Part("Piano", staff=2),
        Part("Fl.", "", 73),
    ]
    assert [(item.part, item.staff) for item in piece.notes] == [(1, 1), (3, 3), (1, 2)]


def test_movements_keep_each_instrument_in_its_part():
    def band(*names):
        return "".join(f'<staffDef n="{n}" label="{name}"/>' for n, name in enumerate(names, 1))

    first = movement(bar(LONG, C + D), staves=band("Oboe", "Viola"))
    second = movement(bar(E, C), staves=band("Viola", "Horn"))
    piece = read(document(first + second), "test")
    assert [part.name for part in piece.parts.values()] == ["Oboe", "Viola", "Horn"]
    assert [(item.onset, item.part) for item in piece.notes][-2:] == [(2, 2), (2, 3)]


def test_parts_sound_together():
    parts = "".join(f"<part>{section(bar(each))}</part>" for each in (LONG, C + D))
    piece = read(document(f"<mdiv><parts>{parts}</parts></mdiv>"), "test")
    assert [(item.onset, item.part) for item in piece.notes] == [(0, 1), (0, 2), (1, 2)]


def test_repeats_and_endings():
    once, twice = bar(LONG, more='right="rptend"'), bar(LONG, more='right="end"')
    endings = f'<ending n="1">{once}</ending><ending n="2">{twice}</ending>'
    piece = piece_of(bar(LONG, more='right="rptstart"'), bar(LONG), endings)
    assert [line.style for line in piece.barlines] == ["-", "!|:", "", ":|!", "="]
    assert [(time, text) for time, kind, text in piece.signs if kind == "ending"] == [
        (4, "1"),
        (6, "2"),
        (8, ""),
    ]


def test_markings():
    verse = '<verse n="2"><syl wordpos="i" con="d">Ky</syl></verse>'
    layer = note("e4", 4, 'xml:id="a" artic="stacc" slur="i1"', verse)
    layer += note("f4", 4, 'xml:id="b" slur="t1" fermata="above"')
    beside = (
        '<tempo tstamp="1" mm="40" mm.unit="2"><rend>Adagio</rend></tempo><trill startid="#a"/>'
        '<slur startid="#a" endid="#b"/><dynam staff="1" tstamp="2">p</dynam><pedal dir="down"/>'
        '<hairpin staff="1" form="cres" tstamp="1" tstamp2="0m+3"/><dir startid="#b">dolce</dir>'
    )
    piece = piece_of(bar(layer, beside=beside))
    first, second = (item.heads[0] for item in piece.notes)
    assert (first.marks, second.marks, first.lyrics) == ("t'", ";", ("", "Ky-"))
    assert (first.spans, second.spans) == ((("slur", 1, True),), (("slur", 1, False),))
    assert [(time, text) for time, _, text, _ in piece.directions] == [
        (0, "ped"),
        (0, "<"),
        (1, "p"),
        (1, "dolce"),
        (2, "["),
    ]
    assert {(0, "tempo", "80"), (0, "tempo_words", "Adagio")} <= set(piece.signs)
    assert not piece.left_out


@pytest.mark.parametrize(
    "verses", ["", "<verse><syl>Am</syl></verse><verse><syl>Ich</syl></verse>"]
)
def test_verses_as_an_attribute(verses):
    (sung,) = piece_of(bar(note("c4", 2, 'syl="Am//Ich"', verses))).notes
    assert sung.heads[0].lyrics == ("Am", "Ich")


def test_title_and_composer():
    head = (
        "<fileDesc><titleStmt><title>Air<titlePart>a transcription</titlePart></title>"
        '<respStmt><persName role="composer">Purcell</persName></respStmt></titleStmt></fileDesc>'
    )
    piece = read(document(movement(bar(LONG)), head), "test")
    assert piece.references == [("COM", "Purcell"), ("OTL", "Air")]


def layer_of(content):
    return document(movement(bar(content, more='n="7"')))


DOUBLING = "".join(
    f'<beam xml:id="b{n + 1}"><beam copyof="#b{n}"/><beam copyof="#b{n}"/></beam>'
    for n in range(40)
)
REFUSALS = {
    "cut short": layer_of(C)[:-20],
    "entity": b'<!DOCTYPE a [<!ENTITY x "xx">]>' + layer_of(C),
    "root element is 'html'": b"<html/>",
    "incipits": document("", f"<incip><score>{section(bar(C))}</score></incip>"),
    "mensural": layer_of(note("c4", "brevis")),
    "measure '7': @pname": layer_of(note("h4")),
    "@dur must be": layer_of(note("c4", 3)),
    "no tuning for course 2": layer_of('<note tab.course="2"/>'),
    "nothing before it": layer_of("<mRpt/>"),
    "names nothing": layer_of('<note copyof="#x"/>'),
    "copy of itself": layer_of('<beam xml:id="a"><beam copyof="#a"/></beam>'),
    "copies make more": layer_of(f'<beam xml:id="b0">{C}</beam>{DOUBLING}'),
    "nested too deeply": layer_of("<beam>" * 5000 + "</beam>" * 5000),
    "@num must be at most": layer_of('<multiRest num="999999999"/>'),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals(cause, monkeypatch):
    monkeypatch.setattr("contigtools.formats.mei.tree.MAX_NOTES", 20_000)
    with pytest.raises(InputError, match=cause):
        read(REFUSALS[cause], "test")


def test_verovio_reads_the_same_notes(fugue, tmp_path):
    (tmp_path / "fugue.mei").write_bytes(by_verovio(fugue.read_bytes()))
    counts = compare(tmp_path / "fugue.mei")
    assert set(counts) == {"files", "the same"}


def test_a_score_converted_by_verovio_is_the_same_piece(corpus):
    data = (corpus / "reading/keyboard-fugues/wtc1f03.musicxml").read_bytes()
    ours, source = read(by_verovio(data), "test"), read_musicxml(data, "test")
    assert notes_of(ours) == notes_of(source)
    assert markings_of(ours) == markings_of(source)
