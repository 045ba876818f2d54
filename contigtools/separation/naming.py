"""The part that each voice becomes: its name, instrument and transposition."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from contigtools.music.hands import HAND_NAMES
from contigtools.music.instruments import instrument_of, program_of
from contigtools.music.piece import Part, Piece
from contigtools.music.voices import Group, Separation
from contigtools.separation.groups import members, title_of_part

_BASSES = (*range(32, 40), 43)  # programs; their players read an octave above the sound

Trait = TypeVar("Trait", bound=Hashable)


def parts_of_voices(piece: Piece, separation: Separation) -> dict[int, Part]:
    """By voice, from the top. A part that was kept stays; new voices are "Piano 1" and so on."""
    parts: dict[int, Part] = {}
    numbered: Counter[str] = Counter()  # instruments of one name count on from each other
    for group, positions in members(piece, separation.groups):
        voices = sorted({separation.voices[position] for position in positions})
        whole = part_of_group(piece, group, is_alone=not separation.groups)
        if positions and separation.hands[positions[0]] and not separation.streams:
            hands = {separation.voices[at]: separation.hands[at] for at in positions}
            parts |= _parts_of_hands(hands, whole)
            continue
        for voice in voices:
            if separation.streams and not group.is_kept:
                name = f"{whole.name} stream {voice}" if separation.groups else f"Stream {voice}"
            elif not separation.groups:
                name = f"{whole.name} {voice}"
            elif len(voices) > 1:
                numbered[whole.name] += 1
                joint = "." if whole.name[-1:].isdecimal() else " "
                name = f"{whole.name}{joint}{numbered[whole.name]}"
            else:
                name = whole.name
            parts[voice] = whole._replace(name=name)
    return parts | dict(separation.players)


def _parts_of_hands(hands: dict[int, int], whole: Part) -> dict[int, Part]:
    """From each voice's hand: "Right hand" for a hand's only voice, else "Right hand 1"."""
    parts = {}
    for hand, name in HAND_NAMES.items():
        voices = sorted(voice for voice in hands if hands[voice] == hand)
        for number, voice in enumerate(voices, 1):
            parts[voice] = whole._replace(name=f"{name} {number}" if len(voices) > 1 else name)
    return parts


def by_hand(piece: Piece, separation: Separation) -> Separation:
    """With each hand's voices or streams as one, which has the lowest of their numbers."""
    if not any(separation.hands):
        return separation
    voices, hands = list(separation.voices), separation.hands
    for _, positions in members(piece, separation.groups):
        for hand in HAND_NAMES:
            own = [position for position in positions if hands[position] == hand]
            lowest = min(map(voices.__getitem__, own), default=0)
            for position in own:
                voices[position] = lowest
    return replace(separation, voices=voices, streams=False)


def part_of_group(piece: Piece, group: Group, *, is_alone: bool) -> Part:
    """What the group's parts have in common. A lone track's name is as often the title."""
    sources: Sequence[Part] = [_as_read(piece, part) for part in group.parts]
    if group.is_kept:
        name = title_of_part(piece, group.parts[0]) or f"Part {group.parts[0]}"
        kept = sources[0]._replace(name=name)
        return kept._replace(program=program_of(kept))
    played = map(instrument_of, sources)
    instrument = _shared(played if is_alone else filter(None, played), None)
    named = instrument.name if instrument else ""
    if is_alone:
        name = named or "Voice"
    else:
        titles = {title_of_part(piece, part) for part in group.parts} - {""}
        name = _shared(titles, named) or ("Voice" if titles else f"Part {group.parts[0]}")
    return Part(
        name,
        _shared((part.instrument for part in sources), named),
        _shared(map(program_of, sources), instrument.program if instrument else None),
        transposition=_shared((part.transposition for part in sources), (0, 0)),
    )


def _as_read(piece: Piece, number: int) -> Part:
    """MIDI does not say how a part is written."""
    part = piece.parts.get(number, Part())
    is_bass = piece.midi_events is not None and part.program in _BASSES
    return part._replace(transposition=(-7, -12)) if is_bass else part


def _shared(traits: Iterable[Trait], otherwise: Trait) -> Trait:
    found = set(traits)
    return found.pop() if len(found) == 1 else otherwise
