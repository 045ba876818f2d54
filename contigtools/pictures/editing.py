"""What the page needs to correct whole voices: where a note may go, the table, and the commands."""

from __future__ import annotations

import re
import shlex
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import PurePath
from typing import Any

from contigtools.formats import table
from contigtools.music.hands import HAND_NAMES, LAYERS, first_voice, hand_of_pin, pin_text
from contigtools.music.piece import Piece
from contigtools.music.text import decoded, printable
from contigtools.music.voices import Separation
from contigtools.separation.naming import parts_of_voices
from contigtools.separation.observing import View, views
from contigtools.separation.policy import DEFAULT_POLICY, PIANO_POLICY
from contigtools.separation.texture import moments

Facts = dict[str, Any]

_EDITED_COLUMNS = "voice", "hand", "pin"


def editing(piece: Piece, whole: Separation, options: Sequence[str]) -> tuple[Facts, list[Facts]]:
    """Facts of the piece, and of each note. `options` are for the next page's `vsep-show`."""
    lines, columns, rows = _table(piece, whole)
    groups = list(views(piece, whole.groups))
    names = {voice: printable(part.name) for voice, part in parts_of_voices(piece, whole).items()}
    voices: list[Facts] = []
    notes: dict[int, Facts] = {}
    before = 0
    for number, view in enumerate(groups):
        own = {whole.voices[position] for position in view.members}
        has_hands = bool(whole.hands[view.members[0]])
        for voice in _choices(own, before, has_hands, is_last=view is groups[-1]):
            key = voice - before
            hand = hand_of_pin(key) if has_hands else 0
            spare = (
                f"{HAND_NAMES[hand]} {key + 1 - first_voice(hand)}" if hand else f"Voice {voice}"
            )
            name = names.get(voice, spare)
            voices.append(
                {"number": voice, "group": number, "key": key, "hand": hand, "name": name}
            )
        room = 0 if has_hands or view.texture.played else max(own) - before
        for position, start, end, is_exclusive in _spans(piece, view, room):
            pin = piece.notes[position].pin
            notes[position] = {
                "voice": whole.voices[position],
                "pin": pin_text(pin) if pin < 0 else pin,
                "start": start,
                "end": end,
                "exclusive": int(is_exclusive),
                "row": rows[position],
            }
        before = max(own)
    stem = _stem(piece)
    facts = {
        "voices": voices,
        "table": lines,
        "columns": columns,
        "stem": stem,
        "fingerprint": sha256(ascii(lines).encode()).hexdigest()[:16],
        "commands": _commands(whole, options, stem),
    }
    return facts, [notes[position] for position in range(len(piece.notes))]


def _choices(own: set[int], before: int, has_hands: bool, is_last: bool) -> list[int]:
    """A group's voices. A hand may get a second, unless the number is the next instrument's."""
    if not has_hands:
        return list(range(before + 1, max(own) + 1))
    usual = {before + first_voice(hand) + layer for hand in HAND_NAMES for layer in (0, 1)}
    last = before + 2 * LAYERS if is_last else max(own)
    return sorted(own | {voice for voice in usual if voice <= last})


def _spans(piece: Piece, view: View, voices: int) -> Iterator[tuple[int, int, int, bool]]:
    """Each note's position, its times as a policy sees them, and whether it can have a voice to
    itself, as one of `voices`. A grace note takes no time, at the next onset.
    """
    texture = view.texture
    for held, starting in moments(texture.onsets, texture.ends):
        is_exclusive = len(held) + len(starting) <= voices
        for at in starting:
            yield view.positions[at], texture.onsets[at], texture.ends[at], is_exclusive
    written = [piece.notes[position].onset for position in view.positions]
    times = [*texture.onsets, max(texture.ends, default=0)]
    for position in set(view.members).difference(view.positions):
        time = times[bisect_left(written, piece.notes[position].onset)]
        yield position, time, time, False


def _table(piece: Piece, whole: Separation) -> tuple[list[str], dict[str, int], dict[int, int]]:
    """The lines of the piece's table, the places of the edited columns, and each note's line.

    The table is written with each note's position for a pin, which finds its line.
    """
    numbered = [replace(note, pin=position + 1) for position, note in enumerate(piece.notes)]
    lines = decoded(table.write(replace(piece, notes=numbered), whole).data).split("\n")
    header = next(line for line in lines if line.startswith("**")).split("\t")
    columns = {name: header.index(f"**{name}") for name in _EDITED_COLUMNS if f"**{name}" in header}
    rows = {}
    for number, line in enumerate(lines):
        if line and line[0] not in "!*=":
            cells = line.split("\t")
            position = int(cells[columns["pin"]]) - 1
            rows[position], pin = number, piece.notes[position].pin
            cells[columns["pin"]] = pin_text(pin) if pin else "."
            lines[number] = "\t".join(cells)
    return lines, columns, rows


def _stem(piece: Piece) -> str:
    """Of a name that browsers keep as it is, and that is no option to a command."""
    stem = re.sub(r"[^\w.-]+", "-", PurePath(piece.name).stem.removesuffix("-pinned"))
    return f"{stem.strip('-.')[:80] or 'piece'}-pinned"


def _commands(whole: Separation, options: Sequence[str], stem: str) -> dict[str, str]:
    """What follows the saved table's name, in `vsep-show` and in `connect`."""
    policy = ["--piano"] * any(whole.hands)
    if whole.policy not in ("", DEFAULT_POLICY, PIANO_POLICY):
        policy += ["--policy", whole.policy]
    staves = ["--use-staves"] * whole.used_staves
    words = {
        "vsep-show": [*policy, *options, "-o", f"{stem}.html"],
        "connect": [*policy, *staves, "-o", f"{stem}.musicxml"],
    }
    return {command: printable(shlex.join(rest)) for command, rest in words.items()}
