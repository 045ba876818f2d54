import re

import pytest

import contigtools
from contigtools.music.instruments import instrument_of, name_for_sound
from contigtools.music.piece import Part
from tests.separation.test_groups import CHORDS, LINE, SUNG, score, shown
from tests.tools.midi_files import events_of

SONG = score(("", SUNG), ("", CHORDS), (Part(staff=2), LINE))
NOTE = "<note><pitch><step>C</step><octave>5</octave></pitch><duration>1</duration></note>"


def programs(result):
    events = events_of(result.to_bytes("midi"))
    return [message.program for *_, message in events if message.type == "program_change"]


def test_a_fugues_voices_are_no_choir(fugue):
    result = contigtools.separate(fugue, policy="ga1")
    assert programs(result) == []
    for format in "musicxml", "midi":
        assert programs(contigtools.separate(result.to_bytes(format), policy="ga1")) == []


def test_a_part_that_is_kept_sounds_as_its_name_says():
    result = contigtools.separate(score(("Violino I", LINE), ("Tenor Sax.", LINE)))
    assert programs(result) == [40, 66]
    text = result.to_bytes("musicxml").decode()
    assert re.findall("<instrument-name>(.*?)<", text) == ["Violin", "Tenor Saxophone"]


@pytest.mark.parametrize(("name", "groups"), [("piano", "=1 23"), ("voice", "1 =2 =3")])
def test_an_unnamed_song_has_a_voice_and_a_piano(name, groups):
    result = contigtools.separate(SONG, policy="ga1")
    assert list(result.names.values()) == ["Voice", "Piano 1", "Piano 2", "Piano 3"]
    assert programs(result)[0] == 52
    assert shown(SONG, [name]) == groups


@pytest.mark.parametrize(
    ("part", "name"),
    [
        (Part("Baſso"), "Voice"),
        (Part("BASSVS"), "Voice"),
        (Part("Piano", program=36), "Slap Bass"),
        (Part("Organ", program=6), "Organ"),
        (Part("Piano", program=52), "Piano"),
        (Part("Marimba"), "Marimba"),
    ],
)
def test_instruments(part, name):
    assert instrument_of(part).name == name


@pytest.mark.parametrize(
    ("sound", "name"),
    [
        ("voice.alto", "Voice"),
        ("Choir_Aahs", "Voice"),
        ("wind.reed.saxophone.tenor", "Tenor Saxophone"),
        ("pluck.bass.electric", "Electric Bass"),
        ("pluck.bass", ""),
        ("strings.contrabass", "Double Bass"),
    ],
)
def test_a_sound_has_a_name(sound, name):
    assert name_for_sound(sound) == name


def test_a_keyboard_may_be_named_on_one_staff_only():
    duo = score(("Flute", LINE), ("", CHORDS), (Part(instrument="Organ"), LINE), source="kern")
    assert programs(contigtools.separate(duo, policy="ga1")) == [73, 19, 19, 19]


def test_no_identifier_is_printed_as_a_name():
    entries = "".join(
        f'<score-part id="{sound}"><score-instrument><instrument-sound>{sound}</instrument-sound>'
        "</score-instrument></score-part>"
        for sound in ("voice.alto", "pluck.zither")
    )
    parts = f'<part id="voice.alto"><measure>{NOTE}</measure></part>'
    parts += parts.replace("voice.alto", "pluck.zither")
    xml = f"<score-partwise><part-list>{entries}</part-list>{parts}</score-partwise>"
    assert contigtools.separate(xml.encode()).names == {1: "Voice", 2: "Part 2"}

    kern = b"**kern\t**kern\n*Iflt_a\t*Iclrno\n4c 4e\t4g\n*-\t*-\n"
    assert contigtools.separate(kern).names == {1: "Trumpet", 2: "Flute 1", 3: "Flute 2"}

    mei = '<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score><scoreDef>'
    mei += '<staffDef n="1"><instrDef midi.instrname="Acoustic_Grand_Piano"/></staffDef></scoreDef>'
    mei += '<section><measure><staff n="1"><layer><note pname="c" oct="4" dur="4"/></layer></staff>'
    (piece,) = contigtools.read(
        f"{mei}</measure></section></score></mdiv></body></music></mei>".encode()
    )
    assert piece.parts[1] == Part(instrument="Piano")
