"""Signs and lines that every format of notation reads, and that kern and MusicXML write."""

from pathlib import Path

import pytest

import contigtools

SEGNO = Path(__file__).parents[1] / "cases" / "jobs" / "segno.musicxml"
KERN = b"""**kern
*M2/4
=1
!!LO:REH:t=B
!!LO:TX:a:t=[segno]
*ped
*8va
4ccc
*Xped
*ped
4eee
*X8va
*Xped
!!LO:TX:a:rj:t=Fine
=2
4c@@16@@
4e@@16@@
!!LO:TX:a:rj:t=D.S. al Fine
==
*-
"""
MEI = b"""<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
<scoreDef meter.count="2" meter.unit="4"><staffGrp><staffDef n="1"/></staffGrp></scoreDef><section>
<measure n="1"><staff n="1"><layer><note pname="c" oct="5" dur="4"/>
<note xml:id="e" pname="e" oct="5" dur="4"/></layer></staff>
<reh staff="1" tstamp="1">B</reh><repeatMark func="segno" staff="1" tstamp="1"/>
<dir staff="1" tstamp="2">Fine</dir>
<octave staff="1" tstamp="1" endid="#e" dis="8" dis.place="above"/>
<pedal staff="1" tstamp="1" dir="down"/><pedal staff="1" tstamp="2" dir="bounce"/>
<pedal staff="1" tstamp="3" dir="up"/></measure>
<measure n="2"><staff n="1"><layer><fTrem unitdur="16"><note pname="c" oct="4" dur="2"/>
<note pname="e" oct="4" dur="2"/></fTrem></layer></staff>
<repeatMark func="dalSegno" staff="1" tstamp="1">D.S. al Fine</repeatMark></measure>
</section></score></mdiv></body></music></mei>"""


def markings(data):
    (piece,) = contigtools.read(data)
    assert not piece.left_out
    signs = [sign for sign in piece.signs if sign.kind in ("rehearsal", "landmark", "jump")]
    found = [(item.time / piece.ticks_per_quarter, item.text) for item in signs + piece.directions]
    return sorted(found), [(note.pitch, note.heads[0].marks) for note in piece.notes]


@pytest.mark.parametrize("format", ["kern", "musicxml", "table"])
@pytest.mark.parametrize("source", [KERN, MEI], ids=["kern", "mei"])
def test_they_are_kept(source, format):
    written = contigtools.separate(source, voices=1).write(format)
    assert not written.report.left_out
    assert markings(written.data) == (
        [(0, "8va"), (0, "B"), (0, "ped"), (0, "segno"), (1, "Xped"), (1, "ped")]
        + [(2, "Fine"), (2, "X8va"), (2, "Xped"), (4, "D.S. al Fine")],
        [(84, ""), (88, ""), (60, "@@16@@"), (64, "@@16@@")],
    )


def test_music21_reads_them():
    score = contigtools.separate(KERN, voices=1).to_score()
    found = {type(each).__name__ for each in score.recurse()}
    assert {"RehearsalMark", "Segno", "Fine", "DalSegnoAlFine", "Ottava", "TremoloSpanner"} <= found
    assert [note.quarterLength for note in score.recurse().notes] == [1] * 4


@pytest.mark.parametrize("format", ["kern", "musicxml"])
def test_segno_and_coda_stay(format):
    signs, _ = markings(contigtools.separate(SEGNO).to_bytes(format))
    assert [sign for sign in signs if sign[1] not in ("pp", "ff")] == [
        (4, "segno"),
        (12, "To Coda"),
        (16, "D.S. al Coda"),
        (16, "coda"),
    ]


def test_winds_have_no_pedal():
    written = contigtools.separate(KERN, players="flute").write("musicxml")
    assert b"<pedal" not in written.data
    assert written.report.left_out == {"pedal marks": 2, "octave lines": 1}
