"""Pins beside whole voices are corrections: all that does not follow from them stays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.music.hands import hand_of_pin
from contigtools.music.piece import Piece
from contigtools.music.voices import Separation
from contigtools.separation.observing import View
from contigtools.separation.policy import Guidance, Linking, Policy
from contigtools.separation.settings import Settings

SEAT_COST = 8.0  # nats for each note that an arrangement takes out of its corrected voice


def corrected_voices(piece: Piece) -> Separation | None:
    """The whole voices that the piece came with, if it has pins too."""
    recorded = piece.recorded
    is_whole = recorded and recorded.is_connected and not recorded.streams
    return recorded if is_whole and any(note.pin for note in piece.notes) else None


def voices_to_keep(piece: Piece, settings: Settings) -> Separation | None:
    """The corrected voices, unless the settings ask for an arrangement or another policy's."""
    earlier = corrected_voices(piece)
    if not earlier or settings.double or settings.lines or settings.players:
        return None
    if not settings.policy.heeds("pins") and settings.policy.name != earlier.policy:
        return None
    return earlier if any(earlier.hands) == settings.policy.heeds("--piano") else None


def within_group(voices: Sequence[int], voices_before: int, asked: int | None) -> list[int] | None:
    """One group's voices, counted from its first; None if they are not as many as asked for."""
    before = min(voices_before, min(voices, default=1) - 1)
    own = [voice - before for voice in voices]
    count = max(own, default=0)
    return own if count <= MAX_SIMULTANEOUS_NOTES and asked in (None, count) else None


def corrected_seats(
    piece: Piece, view: View, voices_before: int, asked: int | None, count: int
) -> list[list[float]] | None:
    """Each note's cost in each of an arrangement's `count` voices, if it has corrected ones."""
    earlier = corrected_voices(piece)
    if not earlier or any(earlier.hands):
        return None
    own = within_group([earlier.voices[at] for at in view.positions], voices_before, asked)
    if not own or max(own) > count:
        return None
    return [[SEAT_COST * (seat != voice) for seat in range(1, count + 1)] for voice in own]


def confined(
    earlier: Sequence[int],
    proposed: Sequence[int],
    causes: Iterable[int],
    onsets: Sequence[float],
    ends: Sequence[float],
) -> list[int]:
    """The earlier voices, with those of the proposed changes that hang together with `causes`.

    Two changes hang together if they touch one voice and sound together, or if no note that stays
    in that voice starts between them.
    """
    neighbours: dict[int, list[int]] = defaultdict(list)
    open_changes: dict[int, list[int]] = defaultdict(list)  # by voice
    stayed: dict[int, float] = {}  # the last onset at which a note stayed in each voice
    for note, (old, new) in enumerate(zip(earlier, proposed, strict=True)):
        if old == new:
            stayed[old] = onsets[note]
            continue
        for voice in old, new:
            changes = open_changes[voice]
            held = [other for other in changes if ends[other] > onsets[note]]
            last = [o for o in changes[-1:] if not onsets[o] < stayed.get(voice, -1) < onsets[note]]
            for other in held + last:
                neighbours[note].append(other)
                neighbours[other].append(note)
            open_changes[voice] = [*held, note]
    voices, waiting = list(earlier), list(causes)
    while waiting:
        if voices[note := waiting.pop()] != proposed[note]:
            voices[note] = proposed[note]
            waiting += neighbours[note]
    return voices


def confined_hands(linking: Linking, policy: Policy, view: View, guidance: Guidance) -> Linking:
    """A piano's kept voices, with the difference that their broken pins make to `linking`."""
    voices, texture = guidance.kept or [], view.texture
    met = {at: p for at, p in guidance.pins.items() if p in (voices[at], -hand_of_pin(voices[at]))}
    if broken := guidance.pins.keys() - met.keys():
        without = policy.link(texture, view.contigs, guidance._replace(pins=met)).voices
        proposed = [
            new if new != without[at] or at in broken else voices[at]
            for at, new in enumerate(linking.voices)
        ]
        voices = confined(voices, proposed, broken, texture.onsets, texture.ends)
    return linking._replace(voices=voices, hands=list(map(hand_of_pin, voices)))
