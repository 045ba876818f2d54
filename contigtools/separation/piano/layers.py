"""Put one hand's runs of chords into as few layers as they need, the highest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from contigtools.music.hands import LAYERS
from contigtools.separation.piano.chords import Chords


@dataclass(slots=True)
class _Run:
    """As much of a run as lies in one passage."""

    chords: list[int]
    start: float
    end: float
    pin: int  # a layer from 0; -1 for none


class Layering:
    def __init__(
        self, chords: Chords, following: list[int], bars: list[float] | None, is_exact: bool
    ) -> None:
        """`bars` tells the bars of the chords apart; without it a passage may end anywhere."""
        self._following, self._bars, self._is_exact = following, bars, is_exact
        self._onsets, self._ends = chords.onsets.tolist(), chords.ends.tolist()
        self._heights, self._pins = chords.heights.tolist(), chords.pins.tolist()
        self.layers = [0] * len(following)  # of each chord

    def add_hand(self, chords: list[int]) -> None:
        for passage in self._passages(chords):
            if len(passage) > 1 or passage[0].pin > 0:
                for layer, runs in self._numbered(self._packed(passage)):
                    for run in runs:
                        for chord in run.chords:
                            self.layers[chord] = layer if run.pin < 0 else run.pin

    def _passages(self, chords: list[int]) -> Iterator[list[_Run]]:
        """Layers are numbered afresh at a barline that no note and no second run goes across."""
        bars, onsets = self._bars, self._onsets
        passage: list[_Run] = []
        awaiting: dict[int, _Run] = {}  # by the chord that goes on with it
        previous, held_until = -1, 0.0
        for chord in chords:
            onset = onsets[chord]
            is_apart = awaiting.keys() <= {chord} if bars is None else bars[chord] != bars[previous]
            if passage and is_apart and onset >= held_until and len(awaiting) < 2:
                yield passage
                passage, awaiting = [], {}
            if not (run := awaiting.pop(chord, None)):
                passage.append(run := _Run([], onset, onset, -1))
            run.chords.append(chord)
            run.end = self._ends[chord]
            if self._pins[chord]:
                run.pin = (self._pins[chord] - 1) % LAYERS
            if self._following[chord] >= 0:
                awaiting[self._following[chord]] = run
            previous, held_until = chord, max(held_until, run.end)
        if passage:
            yield passage

    def _packed(self, passage: list[_Run]) -> list[list[_Run]]:
        """A run takes the free layer that is nearest in pitch; failing that, a new one.

        Where lengths are not exact, a key that is merely still down opens no third layer.
        """
        heights = self._heights
        layers: list[list[_Run]] = []
        ends: list[float] = []
        for run in passage:
            free = [layer for layer, end in enumerate(ends) if end <= run.start]
            if not free and not self._is_exact and len(layers) > 1:
                lasts = (self._onsets[runs[-1].chords[-1]] for runs in layers)
                free = [layer for layer, last in enumerate(lasts) if last < run.start]
            if not free and len(layers) < LAYERS:
                layers.append([run])
                ends.append(run.end)
                continue
            _, nearest = min(
                (abs(heights[layers[layer][-1].chords[-1]] - heights[run.chords[0]]), layer)
                for layer in free or range(LAYERS)
            )
            layers[nearest].append(run)
            ends[nearest] = max(ends[nearest], run.end)
        return layers

    def _numbered(self, layers: list[list[_Run]]) -> Iterator[tuple[int, list[_Run]]]:
        """From the top, around the numbers that pins have taken."""

        def height(runs: list[_Run]) -> float:
            heights = [self._heights[chord] for run in runs for chord in run.chords]
            return float(sum(heights) / len(heights))

        taken = {run.pin for runs in layers for run in runs}
        numbers = (min(number, LAYERS - 1) for number in count() if number not in taken)
        for runs in sorted(layers, key=height, reverse=True):
            pin = max(run.pin for run in runs)
            yield next(numbers) if pin < 0 else pin, runs
