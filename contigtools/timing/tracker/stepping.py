"""The written steps that the decoder may take, and the tempo that each of its paths remembers."""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.tracker.network import ChordAnswers
from contigtools.timing.tracker.vocabulary import QUARTER, RATIOS, STEPS, nearest
from contigtools.timing.tracker.weighting import Limits, Weighting

CHOICES = 8  # steps tried at a chord
# In log tempo: how far a step strays from the path's as a rule, and the most that it is heeded.
_SPREAD, _LURCH = 0.24, 0.7
_HURRYING = 1.4  # players linger far more than they hurry, so a miss counts more or less by this
_LEEWAY, _REACH = 0.2, 0.4  # from the piece's tempo: for free, and from there to the full cost
_BLUR, _MEMORY, _NATURAL_QUARTER = 0.02, 0.7, 0.6  # seconds
_GAIN = 0.4  # the most that one step counts in its path's tempo
_RATIO_OF = nearest(STEPS[:, None] / np.maximum(STEPS, 1), RATIOS)  # by step, and the one before


class Stepper:
    """The steps that each chord may take, judged by the tempo and last step of each path."""

    def __init__(self, times: Floats, heard: ChordAnswers, limits: Limits, w: Weighting) -> None:
        allowed = np.flatnonzero(STEPS % np.gcd.reduce(limits.slots or (1,)) == 0)
        related = np.isin(STEPS / np.maximum(STEPS, 1)[:, None], (0.5, 2)) * (STEPS > 0)[:, None]
        heard = heard._replace(
            step=np.log(np.exp(heard.step) @ (np.eye(len(STEPS)) + w.octave * related) + 1e-9)
        )
        self.choices = allowed[np.argsort(-heard.step[:, allowed], 1)[:, :CHOICES]]
        self.sizes = STEPS[self.choices]
        self.moves = self.sizes > 0
        gaps = np.maximum(np.diff(times, prepend=times[0]), 0.01)
        self.paces = np.log(gaps[:, None] / np.maximum(self.sizes, 1))  # log seconds a tick
        self.scores = w.step * np.take_along_axis(heard.step, self.choices, 1)
        self.scores -= w.chord * ~self.moves
        usual, pull = self._usual_pace(np.exp(self.scores), gaps), w.usual_tempo
        if limits.pace:
            usual, pull = np.log(limits.pace), w.stated_tempo
        self.usual = usual
        astray = np.clip(np.abs(self.paces - usual) - _LEEWAY, 0, _REACH) / _REACH
        self.scores -= pull * np.where(self.moves, astray, 0.5)
        self.sharpness = 1 / (3 * (_SPREAD**2 + (_BLUR / gaps) ** 2))
        self.gains = np.minimum(gaps / (gaps + _MEMORY), _GAIN)[:, None] * self.moves
        self.weights, self.paces = (w.tempo * self.moves)[:, :, None], self.paces[:, :, None]
        self._ratios = w.ratio * heard.ratio

    def _by_last_step(self, chords: slice) -> Floats:
        """The score of each chord's every choice, after each possible last step."""
        ratios = np.take_along_axis(self._ratios[chords, None], _RATIO_OF[self.choices[chords]], 2)
        scores: Floats = ratios * self.moves[chords, :, None] + self.scores[chords, :, None]
        return scores

    def _usual_pace(self, shares: Floats, gaps: Floats) -> float:
        """The log pace that the network hears most often, with a liking for a natural beat."""
        shares = shares * self.moves * np.minimum(gaps, 1)[:, None] ** 0.5
        counts, edges = np.histogram(self.paces, 160, (-8, 0), weights=shares)
        paces = (edges[:-1] + edges[1:]) / 2
        liking = np.exp(-((paces - np.log(_NATURAL_QUARTER / QUARTER)) ** 2))
        return float(paces[(np.convolve(counts, np.hanning(11), "same") * liking).argmax()])

    def open(self, paths: int) -> None:
        starts = range(1, len(self.choices), 256)
        self._by_last = (row for at in starts for row in self._by_last_step(slice(at, at + 256)))
        self.tempos = np.full(paths, self.usual)
        self.last = np.full(paths, self.choices[min(1, len(self.choices) - 1), 0])

    def judge(self, chord: int) -> Floats:
        """A row a step, and a column a path."""
        self.misses = misses = self.paces[chord] - self.tempos
        scores: Floats = next(self._by_last).take(self.last, 1)
        strays = np.minimum(misses * _HURRYING, misses / _HURRYING)
        scores -= self.weights[chord] * np.log1p(strays * strays * self.sharpness[chord])
        return scores

    def take(self, chord: int, options: Ints, paths: Ints, picks: Ints) -> None:
        misses = np.minimum(np.maximum(self.misses.take(options), -_LURCH), _LURCH)
        self.tempos = self.tempos[paths] + self.gains[chord][picks] * misses
        self.last = np.where(self.moves[chord][picks], self.choices[chord][picks], self.last[paths])
