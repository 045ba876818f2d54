"""Draws slurs and phrase marks in the voices that now hold their notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count

from contigtools.notation.layers import PlacedEnd
from contigtools.notation.layout import Chord, Curve

_LEVELS = 4  # of overlapping slurs; verovio aborts on more

Pair = tuple[PlacedEnd, PlacedEnd]


def add_curves(
    staves: list[list[PlacedEnd]], lines: list[list[Chord]], left_out: Counter[str]
) -> None:
    """A slur whose ends are in different voices is drawn in each, as far as that plays under it."""
    pairs = list(map(_in_one_voice, staves))
    lost = {placed.end.number for ends in staves for placed in ends} - _numbers(pairs)
    if lost:
        for staff, pair in _halves(staves, lines, lost):
            pairs[staff].append(pair)
    left_out["slurs between voices"] += len(lost - _numbers(pairs))
    numbers = count()
    for own in pairs:
        _draw(own, numbers, left_out)


def _numbers(staves: list[list[Pair]]) -> set[int]:
    return {start.end.number for pairs in staves for start, _ in pairs}


def _in_one_voice(ends: list[PlacedEnd]) -> list[Pair]:
    stops = {(each.end.number, each.voice): each for each in ends if not each.end.starts}
    return [
        (start, stop)
        for start in ends
        if start.end.starts
        and (stop := stops.pop((start.end.number, start.voice), None))
        and start.position < stop.position
    ]


def _halves(
    staves: list[list[PlacedEnd]], lines: list[list[Chord]], numbers: set[int]
) -> Iterator[tuple[int, Pair]]:
    """Of those slurs, with their staves: from each end to a rest, or to the time of the other."""
    places = {id(chord): (line, at) for line in lines for at, chord in enumerate(line)}
    ends = [(n, each) for n, own in enumerate(staves) for each in own if each.end.number in numbers]
    times = defaultdict(list)
    for _, each in ends:
        times[each.end.number].append(each.chord.time)
    for staff, each in ends:
        line, at = places[id(each.chord)]
        span = min(times[each.end.number]), max(times[each.end.number])
        if chord := _furthest(line, at, 1 if each.end.starts else -1, *span):
            other = each._replace(position=(chord.time, 0), chord=chord)
            yield staff, (each, other) if each.end.starts else (other, each)


def _furthest(line: list[Chord], at: int, way: int, first: int, last: int) -> Chord | None:
    """The furthest chord that is struck within those times, with no rest on the way."""
    found, own = None, line[at].heads[0].note
    while 0 <= at + way < len(line) and first <= line[at + way].time <= last:
        earlier, later = line[min(at, at + way)], line[max(at, at + way)]
        if earlier.time + earlier.duration < later.time:
            break
        at += way
        head = line[at].heads[0]
        if line[at].duration and not head.tied_back and head.note is not own:
            found = line[at]
    return found


def _draw(pairs: list[Pair], numbers: Iterator[int], left_out: Counter[str]) -> None:
    """On one staff. The notes of a chord share one slur."""
    latest: dict[tuple[str, int], PlacedEnd] = {}  # the last stop of each kind and level
    drawn = set()
    for start, stop in sorted(pairs, key=lambda pair: (pair[0].position, pair[1].position)):
        kind = start.end.kind
        if (kind, id(start.chord), id(stop.chord)) in drawn:
            left_out["slurs doubled on a chord"] += 1
            continue
        drawn.add((kind, id(start.chord), id(stop.chord)))
        for level in range(_LEVELS):
            other = latest.get((kind, level))
            if not other or other.position < start.position or other.chord is start.chord:
                latest[kind, level], pair = stop, next(numbers)
                start.chord.curves += (Curve(kind, level, True, pair),)
                stop.chord.curves = (Curve(kind, level, False, pair), *stop.chord.curves)
                break
        else:
            left_out[f"slurs under {_LEVELS} others"] += 1
