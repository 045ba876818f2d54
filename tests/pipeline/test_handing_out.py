from io import BytesIO
from pathlib import Path

import mido
import pretty_midi
import pytest

import contigtools

JOBS = Path(__file__).parents[1] / "cases" / "jobs"
DUET = b"""!!!OTL: Duet
!!!COM: One
!!!COM: Two
**kern|**kern|**text|**dynam
*M4/4|*M4/4|*|*
=1|=1|=1|=1
1C|1g|la|f
"""
for bar, bass in enumerate("rrrrrC", 2):
    mark = "!!LO:REH:t=A\n" * (bar == 5)
    DUET += f"={bar}|={bar}|={bar}|={bar}\n{mark}1{bass}|1g|la|.\n".encode()
DUET = (DUET + b"*-|*-|*-|*-\n").replace(b"|", b"\t")


def midi(result):
    return pretty_midi.PrettyMIDI(BytesIO(result.to_bytes("midi")))


@pytest.mark.parametrize("format", ["kern", "musicxml", "mxl", "midi", "tsv", "table"])
def test_a_file_for_each_voice(tmp_path, format):
    files = contigtools.separate(DUET, players="sb").save_parts(tmp_path / "new", format)
    assert [file.stem for file in files] == ["bytes-1-Soprano", "bytes-2-Bass"]
    soprano, bass = (next(contigtools.read(file)) for file in files)
    assert [[note.pitch for note in part.notes] for part in (soprano, bass)] == [[67] * 7, [48] * 2]
    if format in ("kern", "musicxml", "mxl"):
        assert [note.heads[0].lyrics for note in bass.notes] == [("la",)] * 2
        assert [direction.text for direction in bass.directions] == ["f"]


def test_a_part_has_its_name_all_authors_and_long_rests_up_to_each_mark(tmp_path):
    text = contigtools.separate(DUET, players="sb").save_parts(tmp_path, "musicxml")[1].read_text()
    assert ">Bass</credit-words>" in text
    assert ">One\nTwo</credit-words>" in text
    assert [rest[0] for rest in text.split("<multiple-rest>")[1:]] == ["3", "2"]


def test_rehearsal_files(run, tmp_path):
    run(f"connect {JOBS}/segno.musicxml --for sa --split --rehearsal -o parts/")
    files = sorted((tmp_path / "parts").iterdir())
    assert [file.name for file in files] == ["segno-1-Soprano.mid", "segno-2-Alto.mid"]
    for fore, file in enumerate(files):
        voices = pretty_midi.PrettyMIDI(str(file)).instruments
        loudness = [[note.velocity for note in voice.notes] for voice in voices]
        assert min(loudness[fore]) > 1.5 * max(loudness[1 - fore])
        words = [m.text for m in mido.MidiFile(file).tracks[1 + fore] if m.type == "lyrics"]
        assert "".join(words) == "one two two three four two three five "


def test_several_pieces_sources_and_refusals(run, tmp_path):
    (tmp_path / "a.krn").write_bytes(DUET)
    run("connect a.krn a.krn --for sb --split --rehearsal --to musicxml -j1 -o out/")
    assert len(list((tmp_path / "out").iterdir())) == 8
    (tmp_path / "a-2-Bass.krn").write_bytes(DUET)
    assert "a source" in run("connect a*.krn a.krn --for sb --split -j1 -o .", status=1).stderr
    assert (tmp_path / "a-2-Bass.krn").read_bytes() == DUET
    assert "-o DIR/" in run("connect a.krn --rehearsal", status=None).stderr
    assert "-o DIR/" in run("connect a.krn --split -o a.mid", status=None).stderr


def test_batch_keeps_a_folder_of_parts_up_to_date(run, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.krn").write_bytes(DUET)
    parts, batch = tmp_path / "out" / "a.krn.parts", "contigtools batch in out --split -j1 --for"
    run(f"{batch} sb")
    (parts / "a-2-Bass.krn").unlink()
    assert "1 separated" in run(f"{batch} sb").stderr
    assert "1 up to date" in run(f"{batch} sb").stderr
    run(f"{batch} ab")
    assert sorted(file.name for file in parts.iterdir()) == ["a-1-Alto.krn", "a-2-Bass.krn"]


def test_midi_has_a_scores_words_dynamics_and_fermatas():
    played = midi(contigtools.separate(JOBS / "segno.musicxml"))
    for voice in played.instruments:
        assert [note.velocity for note in voice.notes] == [36, 36, 110, 110, 110]
        assert [round(note.duration, 3) for note in voice.notes] == [2, 2, 2, 2, 3]
    assert {lyric.text for lyric in played.lyrics} == {"one ", "two ", "three ", "four ", "five "}


def test_hairpins_accents_and_the_pedal():
    notes = zip("cdefgabc", ["p <", ".", ".", "[ f", "sf", ">", ".", "]"], strict=True)
    kern = "**kern\t**dynam\n*ped\t*\n" + "".join(f"4{a}\t{b}\n" for a, b in notes) + "*-\t*-\n"
    (voice,) = midi(contigtools.separate(kern.encode(), voices=1)).instruments
    assert [note.velocity for note in voice.notes] == [50, 65, 80, 96, 111, 96, 88, 81]
    assert [(c.number, c.value) for c in voice.control_changes] == [(64, 127), (64, 0)]
