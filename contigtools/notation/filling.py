"""Deals a staff's lines of chords into each measure's layers, and fills the gaps with rests."""

from bisect import bisect_left
from operator import attrgetter

from contigtools.music.meter import beat_quarters
from contigtools.notation.beams import add_beams
from contigtools.notation.layers import Grid
from contigtools.notation.layout import Chord, Layer, Measure, sounding_between

_time = attrgetter("time")

Strand = tuple[int, list[Chord]]  # a line's number, and its chords in one measure


def fill_measures(lines: list[list[Chord]], grid: Grid, indices: range) -> list[list[Layer]]:
    """Each line is in time order, and its chords do not overlap."""
    strands: list[list[Strand]] = [[] for _ in indices]
    for number, chords in enumerate(lines):
        times, at = list(map(_time, chords)), 0
        while at < len(chords):
            index = grid.index(times[at])
            is_last = index + 1 == len(grid.starts)
            stop = len(chords) if is_last else bisect_left(times, grid.starts[index + 1], at)
            strands[index - indices.start].append((number, chords[at:stop]))
            at = stop
    filled = []
    places: dict[int, int] = {}
    for index, own in zip(indices, strands, strict=True):
        measure = grid.measures[index]
        layers = _stacked(own, places)
        main = max(layers, key=_sounding_time) if len(layers) > 1 else layers[0]
        filled.append([_with_rests(each, main, measure, grid) for each in layers])
        for chords, layer in zip(layers, filled[-1], strict=True):
            if len(chords) > 1:
                add_beams(layer, measure, grid.quarter)
    return filled


def _stacked(strands: list[Strand], places: dict[int, int]) -> list[Layer]:
    """The highest first, each in the first layer with room. One that is tied over keeps its layer.

    `places` has the layer in which each line last stood.
    """
    if len(strands) == 1 and not places.get(strands[0][0]):
        places[strands[0][0]] = 0
        return [strands[0][1]]
    layers: list[Layer] = [[]]
    if len(strands) > 1:
        strands.sort(key=lambda strand: (not _is_tied(strand[1]), -_height(strand[1])))
    for number, chords in strands:
        place = places[number] if _is_tied(chords) else 0
        span = chords[0].time, chords[-1].time + (chords[-1].duration or 1)
        while place < len(layers) and sounding_between(layers[place], *span):
            place += 1
        layers += [[] for _ in range(place + 1 - len(layers))]
        at = sounding_between(layers[place], *span).start
        layers[place][at:at] = chords
        places[number] = place
    return layers


def _is_tied(chords: list[Chord]) -> bool:
    first = next((chord for chord in chords if chord.duration), chords[0])
    return any(head.note.onset < first.time for head in first.heads)


def _height(chords: list[Chord]) -> float:
    outer = [chord.heads[0].note.pitch + chord.heads[-1].note.pitch for chord in chords]
    return sum(outer) / len(outer)


def _sounding_time(chords: Layer) -> int:
    return sum(chord.duration for chord in chords)


def _with_rests(chords: Layer, main: Layer, measure: Measure, grid: Grid) -> Layer:
    """The main layer shows its rests. Another shows one only to place an entry off the beat."""
    layer: Layer = []
    time = measure.start
    for chord in chords:
        if chord.time > time:
            shown = time if chords is main else _lead_in(time, chord.time, main, measure, grid)
            layer += _rests(grid, measure, time, shown, hidden=True)
            layer += _rests(grid, measure, shown, chord.time, hidden=False)
        layer.append(chord)
        time = chord.time + chord.duration
    return layer + _rests(grid, measure, time, measure.end, hidden=chords is not main)


def _lead_in(start: int, entry: int, main: Layer, measure: Measure, grid: Grid) -> int:
    """Where the rest before an entry starts: one rest from the beat, unless `main` moves too."""
    numerator, denominator = beat_quarters(measure.meter)
    beat = max(numerator * grid.quarter // denominator, 1)
    start = max(start, entry - (entry - measure.origin) % beat)
    if start == entry or any(
        main[at].time == entry for at in sounding_between(main, entry, entry + 1)
    ):
        return entry
    return start if len(grid.values(measure, start, entry, True)) == 1 else entry


def _rests(grid: Grid, measure: Measure, time: int, end: int, *, hidden: bool) -> Layer:
    if time >= end:
        return []
    fermatas = grid.fermatas[bisect_left(grid.fermatas, time) : bisect_left(grid.fermatas, end)]
    held = set() if hidden else set(fermatas)
    grid.fermatas_placed |= held
    rests, stops = [], {*held, end} - {time}
    if (time, end) == (measure.start, measure.end) and _would_pass_for_a_full_bar(grid, measure):
        stops.add((time + end) // 2)
    for stop in sorted(stops):
        for ticks, rhythm in grid.values(measure, time, stop, True):
            rests.append(Chord(time, ticks, rhythm, [], hidden=hidden, fermata=time in held))
            time += ticks
    return rests


def _would_pass_for_a_full_bar(grid: Grid, measure: Measure) -> bool:
    """A lone whole rest is read as lasting what the meter says, however long its bar is."""
    is_whole = measure.end - measure.start in (4 * grid.quarter, 6 * grid.quarter)
    return is_whole and bool(measure.meter) and not measure.is_full(grid.quarter)
