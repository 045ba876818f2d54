"""music21 streams. One with measures becomes MusicXML, so that one reader serves both."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from copy import deepcopy
from fractions import Fraction
from io import StringIO
from itertools import zip_longest
from operator import attrgetter
from typing import Any

from contigtools.errors import InputError
from contigtools.formats.musicxml.reader import read as read_musicxml
from contigtools.music.keys import signature_of
from contigtools.music.meter import Bars
from contigtools.music.piece import Note, Piece, Sign
from contigtools.music.pitch import spell
from contigtools.music.rhythm import common_ticks
from contigtools.music.written.parts import WrittenNote
from contigtools.music.written.ties import merge_ties


def from_stream(stream: Any) -> Piece:
    """The notes of a music21 stream at sounding pitch, in the order of `stream.recurse()`."""
    if "Opus" in stream.classes:
        raise InputError("this holds several pieces: loop over its scores")
    if "Measure" not in stream.classes and not stream.recurse().getElementsByClass("Measure"):
        return _from_unbarred(stream)
    piece = read_musicxml(_export(deepcopy(stream)), "stream")
    if not (stream.metadata and stream.metadata.bestTitle):
        piece.references = []  # music21 makes some up
    bars = Bars(piece)
    piece.notes.sort(key=lambda note: (note.part, bars.index(note.onset), note.layer))
    return piece


def to_score(musicxml: bytes) -> Any:
    from music21.converter import parseData

    return parseData(musicxml.decode(), format="musicxml")


@contextmanager
def _refusing(cause: str) -> Iterator[None]:
    """Silence a library, and turn whatever it raises into a refusal."""
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
            yield
    except Exception as error:
        raise InputError(f"{cause}: {' '.join(str(error).split())[:100]}") from None


def _export(stream: Any) -> bytes:
    from music21.musicxml.m21ToXml import GeneralObjectExporter

    with _refusing("music21 cannot notate this score"):
        _mark_short_bars(stream)
        data: bytes = GeneralObjectExporter(stream).parse()
    return data


def _mark_short_bars(stream: Any) -> None:
    """music21 fills a pickup or a divided bar with rests unless it is marked as short."""
    for staff in stream.getElementsByClass("Part") or [stream]:
        bars, full = list(staff.getElementsByClass("Measure")), 0
        for bar, following in zip_longest(bars, bars[1:]):
            if bar.timeSignature is not None or not full:
                full = bar.barDuration.quarterLength
            length = bar.highestTime if following is None else following.offset - bar.offset
            if 0 < length < full:
                bar.paddingLeft, bar.paddingRight = 0, full - length


def _from_unbarred(stream: Any) -> Piece:
    """Notes with no measures are taken as they lie: notating them would cut and reorder them."""
    if any(
        item.atSoundingPitch is False for item in stream.recurse(streamsOnly=True, includeSelf=True)
    ):
        stream = stream.toSoundingPitch()
    found = [
        (part, Fraction(item.getOffsetInHierarchy(staff)), Fraction(item.quarterLength), item)
        for part, staff in enumerate(stream.getElementsByClass("Part") or [stream], 1)
        for item in staff.recurse()
        if "Harmony" not in item.classes and not item.isStream
    ]
    quarter = common_ticks(span.denominator for _, *spans, _ in found for span in spans)
    piece = Piece("stream", quarter, [])
    heads, signs = [], {}
    for part, time, length, item in found:
        onset = int(time * quarter)
        if sign := _sign(onset, item):
            signs[sign[:2]] = sign
        for member in getattr(item, "notes", [item]):
            if "Unpitched" in member.classes:
                piece.left_out["unpitched notes"] += 1
            elif "Note" in member.classes:
                pitch, tie = member.pitch, member.tie.type if member.tie else ""
                note = Note(
                    onset, int(length * quarter), pitch.midi, part, grace_order=-(not length)
                )
                if not pitch.spellingIsInferred and pitch.alter % 1 == 0 and pitch.ps == pitch.midi:
                    note.spelling = spell(pitch.step, int(pitch.alter), pitch.implicitOctave)
                heads.append(
                    WrittenNote(
                        note, str(part), tie in ("stop", "continue"), tie in ("start", "continue")
                    )
                )
    kept = set(map(id, merge_ties(sorted(heads, key=lambda head: head.note.onset), piece.left_out)))
    piece.notes = [head.note for head in heads if id(head.note) in kept]
    piece.length = max((note.onset + note.duration for note in piece.notes), default=0)
    piece.signs = sorted(signs.values(), key=attrgetter("time"))
    piece.left_out = +piece.left_out
    return piece


def _sign(time: int, item: Any) -> Sign | None:
    if "TimeSignature" in item.classes:
        return Sign(time, "meter", f"{item.numerator}/{item.denominator}")
    if "KeySignature" in item.classes and item.sharps is not None:
        return Sign(time, "key_signature", signature_of(item.sharps))
    if "MetronomeMark" in item.classes and item.getQuarterBPM():
        return Sign(time, "tempo", f"{item.getQuarterBPM():.7g}")
    return None
