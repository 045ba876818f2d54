"""One kern data token: a note, a chord or a rest."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from contigtools.errors import InputError
from contigtools.formats.humdrum.syntax import ORNAMENTS
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.music.pitch import midi_number
from contigtools.music.rhythm import Ratio, quarters_of

_TREMOLO = re.compile(r"@+[0-9]+@+")
_RHYTHM = re.compile(r"[0-9]+(?:%[0-9]+)?")
_PITCH = re.compile(r"[a-gA-G]")
_SPAN = re.compile(r"(&*)([(){}])")
# Ties, slurs, beams and stems, each with the signs that place, hide or link it.
_NOT_MARKS = re.compile(
    r"(?:N?&*[(){}\[\]_]|[LJkK/\\])(?:[<>x]|y(?!y))*|[<>&%.0-9a-gA-G#*!=\x00-\x1f\x7f-\x9f-]"
)
# A duration alone is an invisible rest. Editions leave a stem where its notehead is lost.
_SPACE = re.compile(r"[0-9%.y/\\;LJKk(){}<>]+")

TokenKind = Literal["note", "rest", "space", "unpitched"]


class SpanSign(NamedTuple):
    kind: Literal["slur", "phrase"]
    elision: int  # spans with different numbers of & may overlap
    starts: bool


class Member(NamedTuple):
    """A notehead or rest as the token gives it."""

    kind: TokenKind
    rhythm: str
    quarters: Ratio  # (0, 1) for a grace note
    spelling: str
    pitch: int
    marks: str
    stem: int
    tied_back: bool
    tied_on: bool
    spans: tuple[SpanSign, ...]


@lru_cache(maxsize=32768)
def parse_token(token: str) -> tuple[Member, ...]:
    """The members of a chord. One without a rhythm takes that of the first."""
    members: list[Member] = []
    for text in token.split():
        if text != ".":
            members.append(_parse_member(text, members[0] if members else None))
    if len(members) > MAX_SIMULTANEOUS_NOTES:
        raise InputError(f"more than {MAX_SIMULTANEOUS_NOTES} notes sound at once")
    if not members:
        raise InputError(f"{token[:40]!r} is not a note or rest")
    return tuple(members)


def _parse_member(text: str, first: Member | None) -> Member:
    shown = repr(text[:40])
    if text[0] in "*!=":
        raise InputError(f"{shown} in a record of notes")
    bare = _TREMOLO.sub("", text)
    number = _RHYTHM.search(bare)
    rhythm = number[0] + "." * bare.count(".") if number else first.rhythm if first else ""
    quarters = quarters_of(rhythm) if rhythm else (0, 1)
    if "q" in bare or "Q" in bare or (first and not first.quarters[0]):
        quarters = (0, 1)
    elif not rhythm:
        raise InputError(f"{shown} has no duration")

    kind: TokenKind = "note"
    spelling, pitch, marks = "", 0, ""
    letters = "".join(_PITCH.findall(bare))
    if "r" in bare:
        kind, marks = "rest", ";" * (";" in bare)
    elif _SPACE.fullmatch(bare):
        kind = "space"
    elif not letters and "R" not in bare:
        raise InputError(f"{shown} has no pitch and is not a rest")
    elif "R" in bare and (not letters or set(bare).isdisjoint(ORNAMENTS)):
        kind, marks = "unpitched", _NOT_MARKS.sub("", bare.replace("R", ""))
        spelling = letters[:3] if len(set(letters)) == 1 else "b"
        pitch, marks = midi_number(spelling), marks + "".join(_TREMOLO.findall(text))
    elif len(set(letters)) > 1 or ("#" in bare and "-" in bare):
        raise InputError(f"{shown} has two pitches; a chord's notes are separated by spaces")
    else:
        start = bare.index(letters[0])
        spelling = letters + "#" * bare.count("#") + "-" * bare.count("-")
        pitch = midi_number(spelling)
        if not 0 <= pitch <= 127:
            raise InputError(f"{shown} is outside the MIDI range")
        # What follows the pitch comes first, so that n, X and y stay beside the accidental.
        marks = _NOT_MARKS.sub("", bare[start:] + bare[:start]) + "".join(_TREMOLO.findall(text))
    spans = tuple(
        SpanSign("slur" if sign in "()" else "phrase", len(elision), sign in "({")
        for elision, sign in _SPAN.findall(bare)
    )
    stem = ("/" in bare) - ("\\" in bare)
    tied_back, tied_on = "]" in bare or "_" in bare, "[" in bare or "_" in bare
    return Member(kind, rhythm, quarters, spelling, pitch, marks, stem, tied_back, tied_on, spans)
