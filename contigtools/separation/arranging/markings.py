"""What becomes of a closed score's or a keyboard's markings when players take it over."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from string import ascii_uppercase

from contigtools.music.piece import Note, Piece, Sign
from contigtools.music.signs import looks_back
from contigtools.music.voices import Group
from contigtools.separation.settings import Settings

_KEYBOARD_ONLY = {"pedal": "pedal marks", "octave": "octave lines"}
_ARPEGGIO = re.compile(":+")
_PACE = re.compile(
    r"(?i)\b(rit(ard|en|\b)|rall|accel|stringendo|tempo|slow|fast|mosso|allarg|trio\b)"
)
_HAND = re.compile(r"(?i)\W*([lr]\. ?h|m\. ?[dgs])\W*")


def for_players(piece: Piece, group: Group, settings: Settings) -> Piece:
    """What is printed once for all reaches all. What only a keyboard can do is left out."""
    left_out = piece.left_out.copy()
    own = [d for d in piece.directions if set(d.parts) <= set(group.parts)]
    owners: dict[str, set[tuple[int, ...]]] = defaultdict(set)
    for direction in own:
        owners[direction.kind].add(direction.parts)
    headings: dict[int, list[str]] = defaultdict(list)
    for sign in piece.signs:
        headings[sign.time] += [sign.text] * (sign.kind == "tempo_words")
    for_all = {"dynamic", "hairpin", *["words"] * settings.is_choir}
    directions, of_group = [], set(own)
    for direction in piece.directions:
        if direction not in of_group:
            directions.append(direction)
        elif direction.kind in _KEYBOARD_ONLY:
            left_out[_KEYBOARD_ONLY[direction.kind]] += not looks_back(direction)
        elif direction.kind == "words" and _HAND.fullmatch(direction.text):
            left_out["signs for a hand"] += 1
        elif direction.kind == "words" and (not direction.time or _PACE.search(direction.text)):
            headings[direction.time].append(direction.text)
        elif direction.kind in for_all and len(owners[direction.kind]) == 1:
            directions.append(direction._replace(parts=group.parts))
        else:
            directions.append(direction)
    held = {
        note.onset + note.duration
        for note in piece.notes
        if note.part in group.parts and note.heads and ";" in note.heads[-1].marks
    }
    notes = [
        _marked(note, held, settings, left_out) if note.part in group.parts else note
        for note in piece.notes
    ]
    signs = [sign for sign in piece.signs if sign.kind != "tempo_words"] + _letters(piece.signs)
    signs += [Sign(t, "tempo_words", " ".join(dict.fromkeys(h))) for t, h in headings.items() if h]
    signs.sort(key=lambda sign: sign.time)
    return replace(piece, notes=notes, signs=signs, directions=directions, left_out=+left_out)


def _letters(signs: list[Sign]) -> list[Sign]:
    """Rehearsal marks where kern's sections start, unless there are some."""
    if any(sign.kind == "rehearsal" for sign in signs):
        return []
    times = {s.time for s in signs if s.kind == "section" and "[" not in s.text and s.time}
    times -= {sign.time for sign in signs if sign.kind == "ending" and sign.text}
    return [Sign(time, "rehearsal", mark) for time, mark in zip(sorted(times), ascii_uppercase)]


def _marked(note: Note, held: set[int], settings: Settings, left_out: Counter[str]) -> Note:
    """With the fermata of any note that ends with it, and no fingers; a line has no arpeggio."""
    heads = list(note.heads)
    if (
        heads
        and note.duration
        and note.onset + note.duration in held
        and ";" not in heads[-1].marks
    ):
        heads[-1] = heads[-1]._replace(marks=heads[-1].marks + ";")
    if heads and settings.lines and ":" in heads[0].marks:
        heads[0] = heads[0]._replace(marks=_ARPEGGIO.sub("", heads[0].marks))
        left_out["arpeggio signs"] += 1
    if fingered := sum(bool(head.fingers) for head in heads):
        heads = [head._replace(fingers="") for head in heads]
        left_out["fingerings"] += fingered
    return note if tuple(heads) == note.heads else replace(note, heads=tuple(heads))
