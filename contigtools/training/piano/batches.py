"""Draw batches of varied excerpts, with what the network should answer."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from contigtools.separation.neural.features import BLOCK
from contigtools.separation.piano.features import Keyboard, KeyboardInputs
from contigtools.training.piano.corpus import PianoCollection
from contigtools.training.piano.examples import UNKNOWN, PianoExample
from contigtools.training.piano.variation import vary

EXCERPTS, EXCERPT = 8, 7 * BLOCK  # in a batch, and notes in each
CONTEXT = 100  # notes on each side, which the features look at
HINTED_SHARE = 0.1  # of the excerpts, in which a few notes are pinned to their hands


class HandTargets(NamedTuple):
    """The answers, shaped like `network.HandLogits`, and which of them are known."""

    left: Any
    same_hand: Any
    same_chord: Any
    follows: Any
    hand_known: Any
    pair_known: Any


class PianoSampler:
    def __init__(self, corpus: list[PianoCollection], random: Generator) -> None:
        """A piece's chance goes with the root of its length, so that short ones count too."""
        self.random = random
        self.examples = [example for collection in corpus for example in collection.training]
        chances = []
        for kind, training, _ in corpus:
            roots = np.sqrt([example.size for example in training])
            chances += list(kind.share * roots / roots.sum())
        self.chances = np.array(chances) / sum(chances)

    def batch(self) -> tuple[KeyboardInputs, HandTargets]:
        inputs, targets = [], []
        rows = 0
        for index in self.random.choice(len(self.examples), EXCERPTS, p=self.chances):
            given, wanted = self._excerpt(self.examples[index])
            inputs.append(given._replace(partners=given.partners + rows))
            targets.append(wanted)
            rows += len(given.notes)
        return (
            KeyboardInputs(*map(np.concatenate, zip(*inputs, strict=True))),
            HandTargets(*map(np.concatenate, zip(*targets, strict=True))),
        )

    def _excerpt(self, example: PianoExample) -> tuple[KeyboardInputs, HandTargets]:
        random = self.random
        start = int(random.integers(-EXCERPT // 2, example.size - EXCERPT // 2))
        start = max(min(start, example.size - EXCERPT), 0)
        first = max(start - CONTEXT, 0)
        example = vary(example.select(slice(first, start + EXCERPT + CONTEXT)), random)
        start = max(min(start - first, example.size - EXCERPT), 0)
        stop = min(start + EXCERPT, example.size)
        hinted = (random.random() < HINTED_SHARE) * random.uniform(0.005, 0.05)
        hints = example.answers[:, 0] * (random.random(example.size) < hinted)
        inputs = Keyboard(example.notes, hints).stretch(start, stop)
        answers = np.full((len(inputs.notes), 3), UNKNOWN)
        answers[: stop - start] = example.answers[start:stop]
        hands, chords, next_chords = answers.T[:, :, None]
        other_hands, other_chords = answers[inputs.partners, 0], answers[inputs.partners, 1]
        return inputs, HandTargets(
            hands[:, 0] == 2,
            hands == other_hands,
            chords == other_chords,
            next_chords == other_chords,
            hands[:, 0] != UNKNOWN,
            (hands != UNKNOWN) & (other_hands != UNKNOWN) & (inputs.partner_pairs > 0),
        )
