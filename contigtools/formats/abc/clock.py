"""Gives every event its time. Each voice runs by its own."""

from __future__ import annotations

from bisect import bisect_left

from contigtools.errors import InputError
from contigtools.formats.abc.events import Mark, Score, TuneChord, Voice
from contigtools.limits import MAX_SIMULTANEOUS_NOTES

Ends = dict[tuple[Voice, int], int]  # where a voice stops in each passage, by the passage's start


class _Clock:
    def __init__(self) -> None:
        self.now = self.layer = 0
        self.resume = 0  # where the voice itself has got to, during an overlay
        self.bars = [0]
        self.anchor: int | None = None  # where a long overlay starts

    def go_back(self, bars: int) -> None:
        self.resume = self.resume if self.layer else self.now
        self.layer += 1
        if self.layer >= MAX_SIMULTANEOUS_NOTES:
            raise InputError(f"a bar has more than {MAX_SIMULTANEOUS_NOTES} overlaid voices")
        bar = max(bisect_left(self.bars, self.now) - bars, 0)
        self.now = self.bars[bar] if self.anchor is None else self.anchor

    def end_overlay(self) -> None:
        if self.layer:
            self.now, self.layer = self.resume, 0
        self.anchor = None

    def pass_barline(self) -> bool:
        """Whether it is the voice's own, and not one that an overlay crosses again."""
        if self.layer:
            if self.anchor is not None or self.now < self.bars[-1]:
                return False
            self.end_overlay()
        if self.now > self.bars[-1]:
            self.bars.append(self.now)
        return True


def set_times(score: Score, ticks_per_quarter: int) -> Ends:
    clocks = {voice: _Clock() for voice in score.voices.values()}
    kept: list[TuneChord | Mark] = []
    ends: Ends = {}
    meeting = furthest = 0
    for event in score.events:
        clock = clocks[event.voice]
        if clock.now < meeting and not clock.layer:
            clock.now = meeting
            clock.pass_barline()
        if isinstance(event, TuneChord):
            event.time, event.layer = clock.now, clock.layer
            if not event.grace:
                clock.now += event.length[0] * ticks_per_quarter // event.length[1]
                if clock.now > ends.get((event.voice, meeting), 0):
                    ends[event.voice, meeting] = clock.now
                    furthest = max(furthest, clock.now)
        else:
            if event.kind == "bar" and not clock.pass_barline():
                continue
            if event.kind == "&":
                clock.go_back(len(event.text))
            elif event.kind == "(&":
                clock.anchor = clock.now
            elif event.kind == "&)":
                clock.end_overlay()
            elif event.kind == "meet":
                meeting = furthest
            event.time, event.passage = clock.now, meeting
        kept.append(event)
    score.events = kept
    return ends
