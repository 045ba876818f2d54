"""What a score's markings become in MIDI: velocities, held tempos, the pedal and words."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter, itemgetter

from contigtools.formats.midi.messages import CONTROL, LYRIC, text_event
from contigtools.music.meter import DEFAULT_TEMPO
from contigtools.music.piece import Direction, Note, Piece, Sign
from contigtools.music.signs import HAIRPIN_STOPS, looks_back

LEVELS = {"ppp": 24, "pp": 36, "p": 50, "mp": 64, "mf": 80, "f": 96, "ff": 110, "fff": 122}
STEP = 15  # of velocity: an accent's, and a hairpin's that leads to no level
LONGEST_PAUSE = 2  # quarter notes; a shorter note under a fermata lasts twice as long
_SUSTAIN = 64
_MARKER = b"\xff\x06"
_first = itemgetter(0)

Event = tuple[int, bytes]


class Loudness:
    """The velocity that its part's dynamics give a written note."""

    def __init__(self, piece: Piece) -> None:
        marks: dict[int, list[Direction]] = defaultdict(list)
        for direction in piece.directions:
            for part in direction.parts if direction.kind in ("dynamic", "hairpin") else ():
                marks[part].append(direction)
        self._curves = {part: _curve(own) for part, own in marks.items()}
        self._accents = {
            (part, time)
            for part, own in marks.items()
            for time, _, text, _ in own
            if "f" in text and text.strip("mf")
        }

    def __call__(self, note: Note) -> int:
        points = self._curves.get(note.part, [(0, LEVELS["mf"])])
        at = bisect_right(points, note.onset, key=_first)
        time, level = points[at - 1]
        if at < len(points):
            level += (points[at][1] - level) * (note.onset - time) // (points[at][0] - time)
        if (note.part, note.onset) in self._accents:
            level = max(level + STEP, LEVELS["f"])
        elif note.heads and not {"^", "z"}.isdisjoint(note.heads[0].marks):
            level += STEP
        return min(max(level, 1), 127)


def _level(text: str) -> int:
    """The one that holds after a dynamic: p after fp, and none after sf."""
    return LEVELS.get(text[:3] if len(set(text)) == 1 else text.lstrip("sfz") or text, 0)


def _curve(marks: list[Direction]) -> list[tuple[int, int]]:
    """Times and velocities, to be joined by straight lines."""
    points = [(0, LEVELS["mf"])]
    marks = sorted(marks, key=lambda m: (m.time, m.text in HAIRPIN_STOPS, m.kind == "dynamic"))
    slope = 0
    for at, (time, kind, text, _) in enumerate(marks):
        level = points[-1][1]
        if kind == "dynamic" and not _level(text):
            continue
        if slope:
            goal = next(filter(None, (_level(mark.text) for mark in marks[at : at + 2])), 0)
            level = goal if goal and (goal - level) * slope > 0 else level + slope * STEP
            level = min(max(level, LEVELS["ppp"]), LEVELS["fff"])
        points += [(time, level), (time, _level(text) or level)]
        slope = (text == "<") - (text == ">")
    return points


def with_pauses(piece: Piece) -> list[Sign]:
    """The signs, with a slower tempo under each fermata, from the last note that starts there."""
    spans = {
        (note.onset + note.duration - note.heads[-1].duration, note.onset + note.duration)
        for note in piece.notes
        if note.duration and note.heads and ";" in note.heads[-1].marks
    }
    rests = [direction.time for direction in piece.directions if direction.kind == "rest_fermata"]
    if not (spans or rests):
        return piece.signs
    onsets = sorted({piece.length, *(note.onset for note in piece.notes)})
    spans.update((t, onsets[bisect_right(onsets, t)]) for t in rests if t < onsets[-1])
    starts = {
        end: max(start, onsets[max(bisect_left(onsets, end) - 1, 0)])
        for start, end in sorted(spans)
    }
    pauses = {start: end for end, start in sorted(starts.items()) if start < end}
    tempos = {0: DEFAULT_TEMPO} | {s.time: float(s.text) for s in piece.signs if s.kind == "tempo"}
    signs = [sign for sign in piece.signs if sign.kind != "tempo"]
    tempo, stretch, until = DEFAULT_TEMPO, 1.0, 0
    for time in sorted({*tempos, *pauses, *pauses.values()}):
        tempo = tempos.get(time, tempo)
        if time in pauses:
            until = pauses[time]
            stretch = 1 + min(LONGEST_PAUSE * piece.ticks_per_quarter / (until - time), 1)
        signs.append(Sign(time, "tempo", f"{tempo / (stretch if time < until else 1):.9f}"))
    return sorted(signs, key=attrgetter("time"))


def markers(piece: Piece) -> list[Event]:
    return [
        (time, text_event(_MARKER, text))
        for time, kind, text in piece.signs
        if kind in ("rehearsal", "landmark", "jump")
    ]


def pedalling(piece: Piece, parts: Sequence[int]) -> list[Event]:
    """Of the instrument with those parts; the pedal comes up before it goes down again."""
    marks = {
        (direction.time, not looks_back(direction))
        for direction in piece.directions
        if direction.kind == "pedal" and not set(parts).isdisjoint(direction.parts)
    }
    marks.update((time, False) for time, _ in list(marks))
    ordered = [(0, False), *sorted(marks), (piece.length, False)]
    return [
        (time, bytes([CONTROL, _SUSTAIN, 127 * is_down]))
        for (_, was_down), (time, is_down) in pairwise(ordered)
        if is_down != was_down
    ]


def lyrics(notes: Sequence[Note]) -> Iterator[Event]:
    """The first verse. A space ends a word, as MIDI's recommended practice has it."""
    sung = {}
    for note in notes:
        time = note.onset
        for head in note.heads:
            if head.lyrics and (text := head.lyrics[0].strip("-_")):
                sung[time] = text + " " * (not head.lyrics[0].endswith("-"))
            time += head.duration
    return ((time, text_event(LYRIC, text)) for time, text in sung.items())
