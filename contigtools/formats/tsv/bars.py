"""Barlines, meters and tempo, as far as the `beat` and `seconds` columns tell them."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from contigtools.limits import MAX_BARS
from contigtools.music.piece import Barline, Piece, Sign
from contigtools.music.rhythm import reduced
from contigtools.music.signs import SIGN_TEXTS


def add_bars(piece: Piece, beats: list[int]) -> bool:
    """False, and no change, unless the beats are ticks since barlines that all notes agree on."""
    places = sorted(
        {(note.onset, note.onset - beat) for note, beat in zip(piece.notes, beats, strict=True)}
    )
    if min(beats) or any(
        later != origin and later <= onset for (onset, origin), (_, later) in pairwise(places)
    ):
        return False
    origins = sorted({origin for _, origin in places})
    starts = origins[:1] if origins[0] <= 0 else [0, origins[0]]
    lengths = [later - origin for origin, later in pairwise(origins)]
    usual = lengths[0] if lengths else 0
    for origin, length, following in zip(origins, lengths, [*lengths[1:], 0], strict=False):
        # Bars in which no note starts show as one long bar, longer than its notes' beats.
        last_onset = _last_onset(places, origin + length)
        if length % usual or last_onset >= origin + usual or following == length:
            usual = length
        if len(starts) + length // usual > MAX_BARS:
            return False
        starts += range(origin + usual, origin + length + 1, usual)
    meters = []
    for start, end in pairwise(starts):
        count, quarters = reduced(end - start, piece.ticks_per_quarter)
        meters.append(Sign(max(start, 0), "meter", f"{count}/{4 * quarters}"))
    if not all(SIGN_TEXTS["meter"].fullmatch(sign.text) for sign in meters):
        return False
    piece.signs += meters[:1] + [now for before, now in pairwise(meters) if now.text != before.text]
    inside = [start for start in starts if start >= 0]
    piece.barlines = [Barline(start, str(number)) for number, start in enumerate(inside, 1)]
    if usual and places[-1][0] < starts[-1] + usual:
        last = starts[-1] + usual
        bars = range(last, min(piece.length, last + usual * (MAX_BARS - len(inside))), usual)
        piece.barlines += [Barline(time, str(n)) for n, time in enumerate(bars, len(inside) + 1)]
    return True


def add_meters(piece: Piece, beats: list[int], counts: list[int], units: list[int]) -> None:
    """Meters that the rows state, in place of those that the bars' lengths suggest."""
    starts = (max(note.onset - beat, 0) for note, beat in zip(piece.notes, beats, strict=True))
    stated = sorted(dict(zip(starts, map("{}/{}".format, counts, units), strict=True)).items())
    changes = [(0, stated[0][1]), *(now for then, now in pairwise(stated) if now[1] != then[1])]
    if all(SIGN_TEXTS["meter"].fullmatch(meter) for _, meter in changes):
        piece.signs = [Sign(time, "meter", meter) for time, meter in changes]


def _last_onset(places: list[tuple[int, int]], before: int) -> int:
    return places[bisect_left(places, (before, before)) - 1][0]


def add_tempo(piece: Piece, seconds: Sequence[float]) -> None:
    """The mean tempo between the first onset and the last."""
    times = [(note.onset, time) for note, time in zip(piece.notes, seconds, strict=True)]
    (first, start), (last, end) = min(times), max(times)
    tempo = 60 * (last - first) / piece.ticks_per_quarter / (end - start) if end > start else 0
    if 1 <= tempo <= 10_000:
        piece.signs.insert(0, Sign(0, "tempo", f"{tempo:.6g}"))
