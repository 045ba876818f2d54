import music21 as m21
import pytest

from contigtools.errors import InputError
from contigtools.formats.objects.music21_streams import from_stream, read_mei, to_score
from contigtools.music.piece import Note, Piece
from tests.tools.shortcuts import bytes_of
from tests.tools.xml_scores import notes_of

MOVEMENT = """<mdiv><score><scoreDef meter.count="3" meter.unit="4" keysig="0"><staffGrp>
<staffDef n="1" lines="5" clef.shape="G" clef.line="2"/></staffGrp></scoreDef><section>
<measure n="0" metcon="false"><staff n="1"><layer n="1">
<note pname="g" oct="4" dur="4"/></layer></staff></measure>
<measure n="1"><staff n="1"><layer n="1">
<note pname="c" oct="5" dur="2" dots="1" accid="s"/></layer></staff></measure>
</section></score></mdiv>"""


def mei(movements=1, version="5.0"):
    return (
        f'<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="{version}"><meiHead>'
        "<fileDesc><titleStmt><title>Air</title></titleStmt></fileDesc></meiHead>"
        f"<music><body>{MOVEMENT * movements}</body></music></mei>"
    ).encode()


@pytest.mark.parametrize("version", ["4.0.1", "5.0", "6.0-dev"])
def test_mei_keeps_its_pickup_and_title(version):
    piece = read_mei(mei(version=version), "test")
    assert notes_of(piece) == [(0, 1, 67), (1, 3, 73)]
    assert piece.references == [("OTL", "Air")]


def test_mei_movements_follow_one_another():
    assert [onset for onset, _, _ in notes_of(read_mei(mei(2), "test"))] == [0, 1, 4, 5]


@pytest.mark.parametrize(
    ("reader", "data", "cause"),
    [
        (read_mei, mei()[:-20], "cut short"),
        (read_mei, b'<!DOCTYPE a [<!ENTITY x "xx">]>' + mei(), "entity"),
        (read_mei, b"<html/>", "not MEI"),
    ],
    ids=range(3),
)
def test_refusals(reader, data, cause):
    with pytest.raises(InputError, match=cause):
        reader(data, "test")


@pytest.mark.parametrize("barred", [False, True])
def test_a_stream_sounds_as_played_and_is_not_changed(barred):
    part = m21.stream.Part([m21.instrument.Clarinet(), m21.harmony.ChordSymbol("C")])
    part.append([m21.note.Note("D5", quarterLength=3), m21.note.Note("E5", quarterLength=2)])
    part = part.makeNotation() if barred else part
    part.atSoundingPitch = False
    assert notes_of(from_stream(m21.stream.Score([part]))) == [(0, 3, 72), (3, 2, 74)]
    assert part.recurse().getElementsByClass("Note")[0].nameWithOctave == "D5"


def test_a_flat_stream_keeps_its_order_and_ties():
    stream = m21.stream.Stream()
    for offset, name, length, tie in [
        (0, "C4", 2, "start"),
        (0, "G4", 5, ""),
        (2, "C4", 1, "stop"),
    ]:
        note = m21.note.Note(name, quarterLength=length)
        note.tie = m21.tie.Tie(tie) if tie else None
        stream.insert(offset, note)
    assert [(note.pitch, note.duration) for note in from_stream(stream).notes] == [(60, 3), (67, 5)]


def test_a_score_has_a_part_a_voice():
    piece = Piece("test", 1, [Note(0, 6, 72, 1), Note(1, 1, 48, 2)], 6)
    score = to_score(bytes_of(piece, "musicxml"))
    assert [part.partName for part in score.parts] == ["Voice 1", "Voice 2"]
    assert notes_of(from_stream(score)) == notes_of(piece)


def mei_bars(*layers):
    bars = "".join(
        f'<measure><staff n="1"><layer n="1">{layer}</layer></staff></measure>' for layer in layers
    )
    start = mei().decode().replace('keysig="0"', 'keysig="1s"').partition("<section>")[0]
    return f"{start}<section>{bars}</section></score></mdiv></body></music></mei>".encode()


def test_mei_abbreviations_are_written_out():
    first = '<note xml:id="a" pname="d" oct="4" dur="2" dots="1"/>'
    data = mei_bars(first, "<mRpt/>", '<multiRest num="2"/>', '<note copyof="#a" pname="e"/>')
    assert notes_of(read_mei(data, "test")) == [(0, 3, 62), (3, 3, 62), (12, 3, 64)]
    with pytest.raises(InputError, match="beatRpt"):
        read_mei(mei_bars(first, "<beatRpt/>"), "test")


def test_mei_with_only_printed_accidentals_sounds_as_printed():
    def quarters(*notes):
        return "".join(f'<note oct="4" dur="4" pname={note}/>' for note in notes)

    data = mei_bars(
        quarters('"f"', '"c" accid="s"', '"c" tie="i"'), quarters('"c" tie="t"', '"c"', '"f"')
    )
    assert [pitch for *_, pitch in notes_of(read_mei(data, "test"))] == [66, 61, 61, 60, 66]
