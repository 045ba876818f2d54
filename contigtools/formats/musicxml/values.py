"""Reads numbers, pitches and lengths. A score repeats few of them, so they are cached."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import lru_cache

from contigtools.errors import InputError
from contigtools.formats.musicxml.vocabulary import TYPE_LENGTHS
from contigtools.music.pitch import SEMITONES, transposed
from contigtools.music.written.ticks import in_ticks
from contigtools.music.written.values import dotted

_DECIMAL = re.compile(r"\s*[-+]?(\d{1,15}(\.\d{0,20})?|\.\d{1,20})\s*")


@lru_cache(maxsize=4096)
def number(text: str | None, tag: str) -> Fraction:
    """The value of a numeric element."""
    if text is None:
        raise InputError(f"<{tag}> is missing")
    if not _DECIMAL.fullmatch(text):
        raise InputError(f"<{tag}> must be a number, not {text[:20]!r}")
    return Fraction(text)


@lru_cache(maxsize=4096)
def whole_number(text: str | None, tag: str) -> int:
    return round(number(text, tag))


@lru_cache(maxsize=4096)
def sounding_pitch(
    step: str | None, alter: str, octave: str | None, transposition: tuple[int, int]
) -> tuple[int, str]:
    """MIDI number and kern spelling; `transposition` is in steps and in semitones."""
    letter = (step or "").strip().upper()
    if letter not in SEMITONES:
        raise InputError(f"<step> must be a letter from A to G, not {letter[:20]!r}")
    register = whole_number(octave, "octave")
    return transposed(letter, whole_number(alter, "alter"), register, transposition)


@lru_cache(maxsize=4096)
def ticks(text: str | None, tag: str, divisions: str, unit: int) -> int:
    """A count of divisions in ticks, `unit` to the quarter."""
    return in_ticks(number(text, tag) / number(divisions, "divisions"), unit)


@lru_cache(maxsize=4096)
def note_length(
    duration: str | None,
    written: tuple[str | None, int, str | None, str | None],
    divisions: str,
    unit: int,
) -> tuple[int, int, str]:
    """A note's true length, its <duration> (both in ticks) and its kern rhythm.

    Programs round a tuplet that their divisions cannot express; its written value is the true one.
    """
    stated = ticks(duration, "duration", divisions, unit)
    if stated < 0:
        raise InputError("<duration> must not be negative")
    quarters, rhythm = written_value(written)
    error = abs(quarters - Fraction(stated, unit))
    per_quarter = number(divisions, "divisions")
    may_be_rounded = written[2] or (quarters * per_quarter).denominator > 1
    if not error or (may_be_rounded and error * per_quarter <= 1 and error * 8 < quarters):
        return in_ticks(quarters, unit), stated, rhythm
    return stated, stated, ""


@lru_cache(maxsize=4096)
def written_value(written: tuple[str | None, int, str | None, str | None]) -> tuple[Fraction, str]:
    """Quarters and kern rhythm from a note's type, dots, actual notes and normal notes."""
    kind, dots, actual, normal = written
    if kind not in TYPE_LENGTHS or dots > 8:
        return Fraction(0), ""
    wholes = Fraction(TYPE_LENGTHS[kind], 1024)
    if actual and normal:
        ratio = number(normal, "normal-notes"), number(actual, "actual-notes")
        if min(ratio) > 0:
            wholes *= ratio[0] / ratio[1]
    return dotted(wholes, dots)
