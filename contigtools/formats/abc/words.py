"""Lines up w: lines of lyrics and s: lines of symbols with a voice's notes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from contigtools.errors import InputError
from contigtools.formats.abc.events import TuneChord
from contigtools.formats.abc.text import unescaped

_MAX_ROWS = 99
_SYLLABLE = r"(?:\\.|[^-\s_*|\\])++-?|[-_*|]"
_SYMBOL = r'"[^"]*"|![^!]*!|\S'


class Words:
    def __init__(self, left_out: Counter[str]) -> None:
        self._left_out = left_out
        self._waiting: list[tuple[TuneChord, int, bool]] = []  # with its bar, and if in an overlay
        self._line_start = 0  # among the waiting notes
        self._notes: list[tuple[TuneChord, int]] = []  # those that the latest words went to
        self._bar = self._verse = self._rows = 0
        self._open_words: set[int] = set()  # verses whose last syllable had a hyphen

    def add(self, chord: TuneChord, in_overlay: bool) -> None:
        self._waiting.append((chord, self._bar, in_overlay))

    def add_bar(self) -> None:
        self._bar += 1

    def start_line(self) -> None:
        self._line_start = len(self._waiting)

    def sing(self, text: str) -> None:
        """Each further w: line under the same notes is the next verse."""
        items = re.findall(_SYLLABLE, re.sub(r"(?<=[^-\s_*|])(?=[\s_*|]++-)", "-", text))
        self._choose_notes(items)
        verse = self._verse
        self._verse += 1
        for chord, item in self._aligned(items, "syllables without a note"):
            goes_on = item.endswith("-") and not item.endswith("\\-")
            syllable = unescaped(re.sub(r"(?<!\\)~", " ", item[: -1 if goes_on else None]))
            if syllable:
                syllable = "-" * (verse in self._open_words) + syllable + "-" * goes_on
                chord.lyrics += ("",) * (verse - len(chord.lyrics)) + (syllable,)
                (self._open_words.add if goes_on else self._open_words.discard)(verse)

    def decorate(self, text: str, symbols: dict[str, str]) -> None:
        items = re.findall(_SYMBOL, text)
        self._choose_notes(items)
        for chord, item in self._aligned(items, "other markings"):
            chord.decorations += (symbols.get(item) or item[:-1].removeprefix("!"),)

    def _choose_notes(self, items: list[str]) -> None:
        """Words go to the line above, or by ABC 2.1 to all notes since the last words; some
        programs skip overlays and some do not. The count of notes tells which is meant."""
        if not self._waiting:
            return
        choices = [
            [(chord, bar) for chord, bar, overlaid in self._waiting[start:] if overlaid <= overlays]
            for overlays in (False, True)
            for start in (self._line_start, 0)
        ]
        self._notes = min(
            filter(None, choices), key=lambda notes: abs(len(notes) - _places(items, notes)[-1])
        )
        self._waiting = []
        self._line_start = self._verse = self._rows = 0

    def _aligned(self, items: list[str], surplus: str) -> Iterator[tuple[TuneChord, str]]:
        self._rows += 1
        if self._rows > _MAX_ROWS:
            raise InputError(f"more than {_MAX_ROWS} lines of words under the same notes")
        for item, place in zip(items, _places(items, self._notes), strict=False):
            if item in ("-", "_", "*", "|"):
                continue
            if place < len(self._notes):
                yield self._notes[place][0], item
            else:
                self._left_out[surplus] += 1


def _places(items: list[str], notes: list[tuple[TuneChord, int]]) -> list[int]:
    """The note that each item falls on, and then the first note left over."""
    places, place, bar = [0], 0, None  # the bar that the words have reached
    for item in items:
        if item != "|":
            bar = notes[place][1] if place < len(notes) else None
            place += 1
        elif bar is not None:
            while place < len(notes) and notes[place][1] <= bar:
                place += 1
            bar += 1
        places.append(place)
    return places
