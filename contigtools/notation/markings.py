"""Gives directions to the staves that now hold their notes."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter

from contigtools.music.piece import Direction, Note
from contigtools.music.signs import HAIRPIN_STOPS, looks_back
from contigtools.notation.layers import Grid
from contigtools.notation.layout import Staff

_onset = attrgetter("onset")
_LASTING = frozenset(("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff"))
_LOST = {"dynamic": "dynamics", "hairpin": "hairpin ends", "words": "text directions"}


def share_directions(
    directions: list[Direction],
    staves: list[Staff],
    notes: list[list[Note]],
    grid: Grid,
    left_out: Counter[str],
) -> None:
    """Fill in the directions of each staff, whose notes are given in time order.

    A staff takes a direction if the note that it is playing came from one of the direction's parts.
    One that rests goes by its next note: it takes the hairpins and words of that note's measure,
    and the latest dynamic level as it enters. A grand staff takes them as one, on its first staff
    but the pedal on its last, and has octave lines of its own.
    """
    notes, lowest = list(notes), list(range(len(staves)))
    for number in reversed(range(1, len(staves))):
        if staves[number].part.staff > 1:
            notes[number - 1 : number + 1] = (
                sorted(notes[number - 1] + notes[number], key=_onset),
                [],
            )
            lowest[number - 1] = lowest[number]
    shared: list[set[Direction]] = [set() for _ in staves]
    entry_levels: list[dict[int, Direction]] = [{} for _ in staves]
    hairpins: dict[tuple[str, tuple[int, ...]], list[int]] = {}  # the staves that await a stop
    readers = _Readers(staves, notes, grid)
    ordered = sorted(set(directions), key=lambda each: (_direction_order(each), each.parts))
    stop_times = _stop_times(ordered)
    free_from = [0] * len(staves)  # a staff has one hairpin at a time
    for direction in ordered:
        time, kind, text, parts = direction
        if kind not in _LOST:
            continue
        takers = hairpins.pop((text, parts), None) if kind == "hairpin" else None
        if takers is None:
            takers, resting = readers.of(direction)
            for staff, entry in resting if kind == "dynamic" and text in _LASTING else ():
                entry_levels[staff][entry] = Direction(entry, kind, text, ())
                if staff in takers:
                    del entry_levels[staff][entry]
        if kind == "hairpin" and text in HAIRPIN_STOPS:
            takers = [staff for staff in takers if free_from[staff] <= time]
            hairpins[HAIRPIN_STOPS[text], parts] = takers
            for staff in takers:
                free_from[staff] = stop_times.get(direction, time)
        for staff in takers:
            shared[staff].add(Direction(time, kind, text, ()))
        if not takers:
            left_out[f"{_LOST[kind]} that no voice can take"] += 1
    for staff, direction in _pedals_and_octaves(directions, notes, left_out):
        if direction.kind == "pedal" or lowest[staff] == staff:
            shared[lowest[staff]].add(direction._replace(parts=()))
    for target, taken, levels in zip(staves, shared, entry_levels, strict=True):
        restated = {each.time for each in taken if each.kind == "dynamic"}
        taken.update(level for level in levels.values() if level.time not in restated)
        target.directions = sorted([*target.directions, *taken], key=_direction_order)


def _pedals_and_octaves(
    directions: list[Direction], notes: list[list[Note]], left_out: Counter[str]
) -> Iterator[tuple[int, Direction]]:
    """Each with its staff. The pedal goes under the lowest staff that has notes of its part.

    An octave line goes over each staff's notes of its part, from the first to the last.
    """
    marks = sorted({d for d in directions if d.kind in ("pedal", "octave")}, key=_direction_order)
    lowest = {
        note.part: staff for staff, held in enumerate(notes if marks else ()) for note in held
    }
    free_from = [0] * len(notes)
    started: dict[tuple[int, ...], Direction] = {}
    for mark in marks:
        if mark.kind == "pedal":
            if (staff := max((lowest.get(part, -1) for part in mark.parts), default=-1)) >= 0:
                yield staff, mark
            else:
                left_out["pedal marks"] += not looks_back(mark)
            continue
        start = started.pop(mark.parts, None)
        if not looks_back(mark):
            started[mark.parts] = mark
        for staff, held in enumerate(notes if start else ()):
            assert start
            times = max(start.time, free_from[staff]), mark.time
            first, stop = (bisect_left(held, time, key=_onset) for time in times)
            if under := [note for note in held[first:stop] if note.part in mark.parts]:
                free_from[staff] = min(under[-1].onset + max(under[-1].duration, 1), mark.time)
                yield staff, start._replace(time=under[0].onset)
                yield staff, start._replace(time=free_from[staff], text=f"X{start.text}")
    left_out["octave lines without an end"] += len(started)


def _stop_times(ordered: list[Direction]) -> dict[Direction, int]:
    """When each hairpin stops, if it does so before the next in its parts."""
    latest: dict[tuple[int, ...], Direction] = {}
    stop_times = {}
    for direction in (each for each in ordered if each.kind == "hairpin"):
        start = latest.get(direction.parts)
        if start and HAIRPIN_STOPS.get(start.text) == direction.text:
            stop_times[start] = direction.time
        latest[direction.parts] = direction
    return stop_times


def _direction_order(direction: Direction) -> tuple[int, int, str, str]:
    """At one time, lines stop first and hairpins start last."""
    time, kind, text, _ = direction
    if looks_back(direction):
        return time, -1, kind, text
    return time, 0 if kind != "hairpin" else 1 if text in HAIRPIN_STOPS else -1, kind, text


class _Readers:
    """Finds the staves that a direction speaks to."""

    def __init__(self, staves: list[Staff], notes: list[list[Note]], grid: Grid) -> None:
        self._grid = grid
        self._notes = notes
        self._by_measure: dict[int, set[int]] = defaultdict(set)
        self._by_part: dict[int, list[tuple[int, int]]] = defaultdict(list)  # onset and staff
        for number, (staff, held) in enumerate(zip(staves, notes, strict=True)):
            for index in range(len(staff.measures) if held else 0):
                self._by_measure[staff.first_measure + index].add(number)
            for note in held:
                self._by_part[note.part].append((note.onset, number))
        for places in self._by_part.values():
            places.sort()

    def of(self, direction: Direction) -> tuple[list[int], list[tuple[int, int]]]:
        """The staves that take it now, and those that rest, each with the time of its entry."""
        time, kind, _, parts = direction
        measure = self._grid.index(time)
        takers, resting = [], []
        for staff in self._by_measure[measure]:
            notes = self._notes[staff]
            at = bisect_right(notes, time, key=_onset)
            if at and notes[at - 1].onset + notes[at - 1].duration > time:
                at -= 1
            elif at == len(notes):
                continue
            onset = notes[at].onset
            chord = notes[
                bisect_left(notes, onset, key=_onset) : bisect_right(notes, onset, key=_onset)
            ]
            if any(note.part in parts for note in chord):
                if onset <= time or (
                    kind != "dynamic" and onset < self._grid.measures[measure].end
                ):
                    takers.append(staff)
                else:
                    resting.append((staff, onset))
        return takers or self._nearest(time, parts), resting

    def _nearest(self, time: int, parts: tuple[int, ...]) -> list[int]:
        choices = []
        for places in (self._by_part[part] for part in parts):
            at = bisect_left(places, (time, 0))
            choices += [
                (abs(onset - time), staff) for onset, staff in places[max(at - 1, 0) : at + 1]
            ]
        return [min(choices)[1]] if choices else []
