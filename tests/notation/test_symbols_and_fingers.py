"""Chord symbols and fingerings, from every format of notation."""

import music21
import pytest

import contigtools
from contigtools.music.chord_symbols import as_printed, of_token

ABC = b'X:1\nM:2/4\nL:1/4\nK:C\n"Bbmaj7/D"!1!D "G7b9"!3!F|]\n'
KERN = b"**kern\t**fing\t**mxhm\n4d\t1\tB- major-seventh/D\n4f\t3\tG 7b9\n*-\t*-\t*-\n"
MEI = """<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
<scoreDef meter.count="2" meter.unit="4"><staffGrp><staffDef n="1"/></staffGrp></scoreDef><section>
<measure n="1"><staff n="1"><layer><note xml:id="d" pname="d" oct="4" dur="4"/>
<note xml:id="f" pname="f" oct="4" dur="4"/></layer></staff>
<harm staff="1" tstamp="1">B♭maj7/D</harm><harm staff="1" tstamp="2">G7b9</harm>
<fing startid="#d">1</fing><fingGrp startid="#f"><fing>3</fing></fingGrp></measure>
</section></score></mdiv></body></music></mei>""".encode()


def result_of(data, **options):
    (piece,) = contigtools.read(data)
    return contigtools.separate(piece, **options)


@pytest.mark.parametrize("format", ["kern", "musicxml", "table"])
@pytest.mark.parametrize("source", [ABC, KERN, MEI], ids=["abc", "kern", "mei"])
def test_they_come_back(source, format):
    output = result_of(source).write(format)
    (piece,) = contigtools.read(output.data)
    assert not output.report.left_out and not piece.left_out
    assert [note.heads[0].fingers for note in piece.notes] == ["1", "3"]
    tokens = [(0, "B- major-seventh/D"), (piece.ticks_per_quarter, "G 7b9")]
    assert piece.annotations == [("mxhm", tokens)]


def symbols_in(musicxml):
    score = music21.converter.parseData(musicxml.decode(), format="musicxml")
    return list(score.parts[0].flatten().getElementsByClass("ChordSymbol"))


def test_music21_reads_an_altered_chord_and_we_read_it_back():
    kern = KERN.replace(b"G 7b9", b"G dominant(b5,add9,no3)")
    musicxml = result_of(kern).write("musicxml").data
    assert {each.name for each in symbols_in(musicxml)[1].pitches} == {"G", "D-", "F", "A"}
    assert b"G dominant(b5,add9,no3)" in result_of(musicxml).write("kern").data


def test_a_transposing_player_gets_transposed_symbols_and_no_fingerings():
    output = result_of(ABC, players="clarinet").write("musicxml")
    first = symbols_in(output.data)[0]
    assert (first.root().name, first.bass().name) == ("C", "E")
    assert output.report.left_out == {"fingerings": 2}
    assert b"B- major-seventh/D" in result_of(output.data).write("kern").data


@pytest.mark.parametrize(
    ("printed", "token"),
    [("F#m", "F# minor"), ("(Eb/bb)", "E- major/B-"), ("C7(#9)", "C 7(#9)")],
)
def test_printed_symbols(printed, token):
    assert as_printed(printed).token == of_token(token).token == token


@pytest.mark.parametrize("words", ["Allegro", "D.C.", "Fine", "A tempo", "Coda", ""])
def test_words_are_no_symbols(words):
    assert as_printed(words) is None


def test_a_symbol_stays_text():
    kern = KERN.replace(b"G 7b9", b'G "><x/>')
    assert b"<x/>" not in result_of(kern).write("musicxml").data
