"""The policy of `connect --piano`."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass

import numpy as np

from contigtools.errors import InputError
from contigtools.music.hands import LAYERS, LEFT, RIGHT, hand_of_pin
from contigtools.networks.layers import Ints
from contigtools.separation.contigs import Contig
from contigtools.separation.neural.boundaries import close_boundaries
from contigtools.separation.neural.features import Notes
from contigtools.separation.piano.confidence import confidences_of
from contigtools.separation.piano.scoring import load_model, score
from contigtools.separation.piano.voicing import find_voices
from contigtools.separation.policy import Candidate, Guidance, Linking
from contigtools.separation.texture import Texture

HINT_SPACING = 12  # notes: the network has learned from sparse pins


@dataclass(frozen=True, slots=True)
class PianoPolicy:
    name: str
    model_file: str | None  # None for the model in the package

    features = ()

    def __post_init__(self) -> None:
        load_model(self.model_file)  # refuses a bad file before any piece is read

    def heeds(self, option: str) -> bool:
        return option in ("--piano", "pins", "--min-confidence", "--use-staves")

    def resumes(self, policy: str) -> bool:
        return False

    def link(self, texture: Texture, contigs: list[Contig], guidance: Guidance) -> Linking:
        hand_pins, voice_pins = _pins(len(texture.pitches), guidance)
        model = load_model(self.model_file)
        scores = score(model, Notes.of(texture), _thinned(hand_pins))
        voicing = find_voices(scores, hand_pins, voice_pins)
        confidences = confidences_of(model.weights["confidence"], voicing, bool(texture.played))
        chord_of = voicing.chords.of_note
        firsts = np.unique(chord_of, return_index=True)[1]
        before = np.full(len(chord_of), -1)  # a chord's link goes to its first note
        before[firsts] = np.where(voicing.previous >= 0, firsts[voicing.previous], -1)
        closing = close_boundaries(texture, contigs, before, confidences, guidance.stop)
        voices, steps = voicing.voices, closing.steps[firsts][chord_of]
        if len(closing.order) < len(contigs) - 1 or guidance.min_confidence:
            is_kept = closing.is_made[firsts]
            is_kept[chord_of[confidences < guidance.min_confidence]] = False
            voices = _streams(np.where(is_kept, voicing.previous, -1).tolist())[chord_of]
            steps *= is_kept[chord_of]
        return Linking(
            voices.tolist(),
            steps.tolist(),
            closing.order.tolist(),
            confidences.tolist(),
            voicing.hands.tolist(),
        )

    def candidates(
        self,
        texture: Texture,
        contigs: list[Contig],
        guidance: Guidance,
        boundaries: Container[int],
        top: int,
        taken: bool,
    ) -> Iterator[Candidate]:
        raise InputError("piano music has no candidates to list: its chords are linked one by one")

    def shared_notes(self, texture: Texture, voices: int | None) -> tuple[int | None, list[int]]:
        return voices, []


def _pins(count: int, guidance: Guidance) -> tuple[Ints, Ints]:
    """Each note's hand and voice, or 0. The source's outer staves pin the hands if asked to."""
    hands, voices = np.zeros(count, int), np.zeros(count, int)
    staves = np.array([staff for staff, _ in guidance.places or ()])
    if len(staves) and staves.min() < staves.max():
        hands[staves == staves.min()], hands[staves == staves.max()] = RIGHT, LEFT
    for note, pin in guidance.pins.items():
        if pin > 2 * LAYERS:
            raise InputError(
                f"{guidance.name(note)} is pinned to a voice that a piano lacks:"
                f" each hand has {LAYERS}"
            )
        hands[note], voices[note] = hand_of_pin(pin), max(pin, 0)
    return hands, voices


def _thinned(pins: Ints) -> Ints:
    """The first pin in each stretch of notes."""
    pinned = np.flatnonzero(pins)
    kept = pinned[np.unique(pinned // HINT_SPACING, return_index=True)[1]]
    hints = np.zeros_like(pins)
    hints[kept] = pins[kept]
    return hints


def _streams(previous: list[int]) -> Ints:
    """Each chord's stream, numbered in order of entry."""
    streams: list[int] = []
    count = 0
    for before in previous:
        count += before < 0
        streams.append(count if before < 0 else streams[before])
    return np.array(streams)
