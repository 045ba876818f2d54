import random
import zipfile
from fractions import Fraction as F
from io import BytesIO

import pytest

from contigtools.errors import InputError
from contigtools.formats.musicxml.reader import read
from contigtools.limits import MAX_BYTES
from contigtools.music.meter import Bars
from contigtools.music.piece import Part
from tests.tools.compare_musicxml import causes, their_notes
from tests.tools.xml_scores import answer, attributes, backup, cases, note, notes_of, score

START, STOP, CHORD = '<tie type="start"/>', '<tie type="stop"/>', "<chord/>"
SIMPLE = score([attributes() + note("C4", 4)])


def piece_of(*parts):
    return read(score(*parts), "test")


def tuplet(kind, actual, normal):
    return (
        f"<type>{kind}</type><time-modification><actual-notes>{actual}</actual-notes>"
        f"<normal-notes>{normal}</normal-notes></time-modification>"
    )


def direction(inner, after=""):
    return f"<direction><direction-type>{inner}</direction-type>{after}</direction>"


def archive(content):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        container = '<container><rootfiles><rootfile full-path="a.xml"/></rootfiles></container>'
        file.writestr("META-INF/container.xml", container)
        file.writestr("a.xml", content)
    return buffer.getvalue()


def test_a_partly_tied_chord():
    first = note("C4", 4, after=START) + note("E4", 4, CHORD)
    second = note("E4", 4) + note("C4", 4, CHORD, STOP)
    assert notes_of(piece_of([attributes() + first, second])) == [
        (0, 4, 64),
        (0, 8, 60),
        (4, 4, 64),
    ]


def test_tied_unisons_keep_to_their_voices():
    first = note("A4", 4, after=START) + backup(2) + note("A4", 2, after=START, voice=2)
    second = note("A4", 1, after=STOP, voice=2) + backup(1) + note("A4", 4, after=STOP)
    assert notes_of(piece_of([attributes() + first, second])) == [(0, 8, 69), (2, 3, 69)]


def test_a_clarinet_sounds_a_tone_lower_in_its_real_key():
    clarinet = (
        "<key><fifths>1</fifths></key>"
        "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    )
    piece = piece_of([attributes(clarinet) + note("C5", 4)])
    assert (piece.notes[0].pitch, piece.notes[0].spelling) == (70, "b-")
    assert (0, "key_signature", "b-") in piece.signs


@pytest.mark.parametrize("back", [480, 483])
def test_rounded_septuplets_are_exact(back):
    run = note("C5", 69, after=tuplet("16th", 7, 4)) * 7
    bar = attributes(divisions=480, meter="1/4") + run + backup(back) + note("C4", 480, voice=2)
    expected = [(0, 1, 60), (1, 1, 62), *((F(n, 7), F(1, 7), 72) for n in range(7))]
    assert notes_of(piece_of([bar, note("D4", 480)])) == sorted(expected)


def test_divisions_may_change_and_be_prime():
    bars = [
        attributes(divisions=101) + note("C4", 1) + note("D4", 403),
        attributes() + note("E4", 4),
    ]
    assert notes_of(piece_of(bars)) == [
        (0, F(1, 101), 60),
        (F(1, 101), F(403, 101), 62),
        (4, 4, 64),
    ]


def test_a_pickup_counts_from_a_notional_barline():
    piece = piece_of([attributes() + note("G3", 1), note("C4", 4)])
    assert [Bars(piece).locate(item.onset)[1] for item in piece.notes] == [3, 0]


def test_bars_of_two_meters_start_and_end_together():
    upper = [attributes(divisions=2, meter="6/8") + note("C5", 6), note("D5", 6)]
    lower = [
        attributes(meter="2/4") + note("C4", 1) + note("D4", 1, after=START),
        note("D4", 2, after=STOP),
    ]
    assert notes_of(piece_of(upper, lower))[:3] == [(0, 1.5, 60), (0, 3, 72), (1.5, 4.5, 62)]


def test_a_cross_staff_note_stays_in_its_part():
    def on(staff, pitch, voice):
        return note(pitch, 2, after=f"<staff>{staff}</staff>", voice=voice)

    plain = on(1, "C5", 1) * 2 + backup(4) + on(2, "C3", 5) * 2
    crossing = on(1, "C5", 1) + on(2, "G3", 1) + backup(4) + on(1, "E4", 2) * 2
    piece = piece_of([attributes("<staves>2</staves>") + plain, crossing])
    places = {item.pitch: (item.part, item.staff, item.layer) for item in piece.notes}
    assert places == {72: (1, 1, 0), 48: (2, 2, 0), 55: (1, 2, 0), 64: (1, 1, 1)}


def test_each_staff_may_have_its_own_voice_1():
    bar = note("C5", 4) + backup(4) + note("C3", 4, after="<staff>2</staff>")
    assert [item.part for item in piece_of([attributes() + bar]).notes] == [1, 2]


def test_what_is_not_a_note_is_counted():
    drum = "<note><unpitched/><duration>1</duration></note>"
    piece = piece_of([attributes() + "<harmony/>" + note("C4", 1, "<cue/>") + drum + note("D4", 2)])
    assert notes_of(piece) == [(2, 2, 62)]
    assert piece.left_out == {"analyses of harmony": 1, "cue notes": 1}


def listed(*entries):
    """A <part-list> with these contents, to put before the parts."""
    parts = "".join(f'<score-part id="P{n}">{each}</score-part>' for n, each in enumerate(entries))
    return f"<part-list>{parts}</part-list>"


def with_players(data, *entries):
    return read(data.replace(b"<part ", listed(*entries).encode() + b"<part ", 1), "test")


def test_a_percussion_clef_drops_pitches_only_on_a_drum():
    def clef(sign):
        return attributes(f"<clef><sign>{sign}</sign></clef>") + note("C4", 4)

    drum = "<midi-instrument><midi-channel>10</midi-channel></midi-instrument>"
    bars = [clef("percussion"), clef("G")]
    piece = with_players(score(bars, bars), "", drum)
    assert [item.part for item in piece.notes] == [1, 1, 2]
    assert [item.part for item in piece.drums] == [2]


@pytest.mark.parametrize(
    "name, instrument, sound, program, expected",
    [
        ("Fl.", "Flute", "", 74, ("Flute", 73)),
        ("Alto", "ARIA Player", "voice.alto", 53, ("Voice", 52)),
        ("Alto", "Piano", "keyboard.piano", 1, ("", None)),
        ("", "Choir Aahs", "", 53, ("", 52)),
        ("Alto", "Instrument 2", "", 1, ("", None)),
        ("Left hand", "Piano", "", 1, ("Piano", 0)),
        ("", "Piano", "", 0, ("Piano", None)),
    ],
)
def test_who_plays(name, instrument, sound, program, expected):
    entry = (
        f"<part-name>{name}</part-name><score-instrument><instrument-name>{instrument}"
        f"</instrument-name><instrument-sound>{sound}</instrument-sound></score-instrument>"
        f"<midi-instrument><midi-program>{program}</midi-program></midi-instrument>"
    )
    assert with_players(SIMPLE, entry).parts == {1: Part(name, *expected)}


def test_each_staff_has_its_transposition():
    octave = '<transpose number="2"><chromatic>-12</chromatic></transpose>'
    piece = piece_of([attributes("<staves>2</staves>" + octave) + note("C4", 4)])
    assert piece.parts == {1: Part(), 2: Part(staff=2, transposition=(-7, -12))}


@pytest.mark.parametrize(
    "encoding, name", [("Shift_JIS", "ソプラノ"), ("GB2312", "女高音"), ("windows-1251", "Альт")]
)
def test_a_declared_encoding_is_used(encoding, name):
    text = SIMPLE.decode().replace("<part ", listed(f"<part-name>{name}</part-name>") + "<part ")
    data = f'<?xml version="1.0" encoding="{encoding}"?>{text}'.encode(encoding)
    assert read(data, "test").parts[1].name == name


@pytest.mark.parametrize("path", cases("xml-*.musicxml"), ids=lambda path: path.stem)
def test_cases(path):
    assert notes_of(read(path.read_bytes(), "test")) == answer(path)


def test_a_part_adrift_rejoins_the_others():
    waltz = [attributes(meter="3/4") + note("C5", 3), note("D5", 3), note("E5", 3)]
    march = [attributes(meter="2/4") + note("C3", 2), note("D3", 2), note("E3", 1), note("F3", 2)]
    upper, lower = score(waltz, march).split(b'<part id="P1">')
    for number in (b'number="2"', b'number="3"'):
        lower = lower.replace(number, number + b' non-controlling="yes"')
    piece = read(upper + b'<part id="P1">' + lower, "test")
    assert [onset for onset, _, pitch in notes_of(piece) if pitch < 60] == [0, 2, 4, 6]
    assert [barline.time for barline in piece.barlines] == [0, 3, 6, 9]


def test_a_resting_part_does_not_fill_out_a_pickup():
    upper = [attributes() + note("G4", 1), note("C5", 4)]
    piece = piece_of(upper, [attributes() + note(None, 4), note("C3", 4)])
    assert notes_of(piece) == [(0, 1, 67), (1, 4, 48), (1, 4, 72)]


def test_an_accidental_stands_in_for_a_missing_alter():
    piece = piece_of([note("F4", 1, after="<accidental>sharp</accidental>")])
    assert piece.notes[0].spelling == "f#"


def test_grace_notes_count_back_from_their_note():
    graces = note("D4", None, "<grace/>") + note("E4", None, "<grace/>")
    piece = piece_of([graces + note("G4", None, "<grace/>" + CHORD) + note("C4", 4)])
    assert [(item.duration, item.grace_order) for item in piece.notes] == [
        (0, -2),
        (0, -1),
        (0, -1),
        (4, 0),
    ]


def test_markings():
    trill = "<notations><ornaments><trill-mark/></ornaments>{}</notations>"
    lyric = '<lyric number="2"><syllabic>begin</syllabic><text>Ky</text></lyric>'
    bar = (
        direction("<words>Adagio</words>", '<sound tempo="56"/>')
        + direction('<wedge type="crescendo"/>')
        + note("E4", 2, after=trill.format('<slur type="start"/>') + lyric)
        + direction('<wedge type="stop"/>', "<offset>1</offset>")
        + note("F4", 2, after=trill.format('<slur type="stop"/>'))
    )
    piece = piece_of([attributes() + bar])
    first, second = (item.heads[0] for item in piece.notes)
    assert (first.marks, second.marks, first.lyrics) == ("t", "T", ("", "Ky-"))
    assert (first.spans, second.spans) == ((("slur", 1, True),), (("slur", 1, False),))
    assert piece.directions == [(0, "hairpin", "<", (1,)), (3, "hairpin", "[", (1,))]
    assert {(0, "tempo", "56"), (0, "tempo_words", "Adagio")} <= set(piece.signs)


@pytest.mark.parametrize(
    "data",
    [
        archive(SIMPLE),
        ('<?xml version="1.0" encoding="UTF-16"?>' + SIMPLE.decode()).encode("utf-16"),
        b'<!DOCTYPE score-partwise SYSTEM "no-such.dtd">' + SIMPLE,
        b'<score-timewise><measure number="1"><part id="P">%s</part></measure></score-timewise>'
        % note("C4", 4).encode(),
    ],
    ids=["mxl", "utf-16", "dtd", "timewise"],
)
def test_other_wrappings(data):
    assert notes_of(read(data, "test")) == [(0, 4, 60)]


def oversized_archive():
    data = bytearray(archive(SIMPLE))
    size = data.rindex(b"PK\x01\x02") + 24
    data[size : size + 4] = (MAX_BYTES + 1).to_bytes(4, "little")
    return bytes(data)


ENTITY = '<!DOCTYPE a [<!ENTITY x "xx">]>' + SIMPLE.decode()
REFUSALS = {
    "cut short": SIMPLE[:-30],
    "damaged, cut short": archive(SIMPLE)[:-30],
    "unpacks to more": oversized_archive(),
    "entity declarations": ENTITY.encode(),
    "entity decl": archive(ENTITY.encode("utf-16")),
    "unknown encoding": b'<?xml version="1.0" encoding="runes"?>' + SIMPLE,
    "not in its declared": b'<?xml version="1.0" encoding="ascii"?>\xff' + SIMPLE,
    "root element is 'html'": b"<html/>",
    "invalid XML: (syntax|not well)": b"%PDF-1.4\n1 0 obj",
    "measure '1': <step>": score([note("H4", 1)]),
    "<duration> must be a number": score([note("C4", "1e999")]),
    "must be positive": score([attributes(divisions=0)]),
    "not ordinary measures": b"<score-partwise>" + b" " * 2**24,
    "longer than": score([note("C4", 10**9)]),
    "divide a quarter": score([attributes(divisions=p) + note("C4", 1) for p in range(1001, 1020)]),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals(cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSALS[cause], "test")


def test_damaged_archives_give_a_piece_or_a_refusal():
    chance, refused = random.Random(1), 0
    for _ in range(500):
        data = bytearray(archive(SIMPLE))
        data[chance.randrange(2, len(data))] = chance.randrange(256)
        try:
            assert notes_of(read(bytes(data), "test")) == [(0, 4, 60)]
        except InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    "path", ["train/quartets/mozart-sq7078259.mxl", "reading/keyboard-fugues/wtc1f03.musicxml"]
)
def test_partitura_reads_the_same_notes(corpus, path):
    file = corpus / path
    counts = causes(file.read_bytes(), their_notes(file))
    assert counts["the same"] > 1000
    assert set(counts) <= {"the same", "cue notes"}


def test_a_whole_bar_rest_lasts_its_bar():
    rest = note(None, 15, after="<type>whole</type>")
    piece = piece_of([attributes(divisions=4, meter="15/16") + rest, note("C4", 15)])
    assert notes_of(piece) == [(F(15, 4), F(15, 4), 60)]


def test_tablature_under_its_own_staff_adds_no_notes():
    clefs = '<clef number="1"><sign>G</sign></clef><clef number="2"><sign>TAB</sign></clef>'
    bar = note("C4", 4) + backup(4) + note("C4", 4, after="<staff>2</staff>", voice=5)
    piece = piece_of([attributes(clefs) + bar])
    assert (notes_of(piece), piece.left_out) == ([(0, 4, 60)], {"notes repeated in tablature": 1})
    own = piece_of([attributes(clefs) + bar + note("G3", 4, CHORD)])
    assert notes_of(own) == [(0, 4, 55), (0, 4, 60)]
    alone = piece_of([attributes("<clef><sign>TAB</sign></clef>") + note("C4", 4)])
    assert notes_of(alone) == [(0, 4, 60)]


def test_a_horn_without_a_key_does_not_set_the_key():
    horn = "<key><fifths>0</fifths></key><transpose><chromatic>-7</chromatic></transpose>"
    piano = "<key><fifths>2</fifths></key>"
    piece = piece_of([attributes(horn) + note("A4", 4)], [attributes(piano) + note("D3", 4)])
    assert [sign.text for sign in piece.signs if sign.kind == "key_signature"] == ["f#c#"]


def test_markings_on_rests_and_barlines_are_kept_or_counted():
    bold = '<direction><direction-type><words font-weight="bold">{}</words></direction-type>'
    headings = "".join(bold.format(text) + "</direction>" for text in ("Trio.", "Lento"))
    on_rest = (
        "<notations><dynamics><p/></dynamics><articulations><breath-mark/></articulations>"
        "</notations><lyric><text>la</text></lyric>"
    )
    bar = note(None, 2, after=on_rest) + note("C4", 2, after="<notehead>x</notehead>")
    piece = piece_of([attributes() + headings + bar + "<barline><segno/><fermata/></barline>"])
    assert [item.text for item in piece.directions] == ["p"]
    assert [sign.text for sign in piece.signs if sign.kind == "tempo_words"] == ["Trio. Lento"]
    assert piece.barlines[-1].style == ";"
    lost = "marks on rests", "syllables without a note", "notehead shapes"
    assert piece.left_out == dict.fromkeys(lost, 1)


def test_a_title_that_is_only_on_the_page():
    credit = b"<credit><credit-type>title</credit-type><credit-words>Air</credit-words></credit>"
    assert read(SIMPLE.replace(b"<part ", credit + b"<part "), "x").references == [("OTL", "Air")]
