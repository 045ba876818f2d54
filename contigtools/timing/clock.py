"""Whether notes keep to a steady clock, and where its beats lie. Times are in its quarter notes.

Onsets on a grid of `n` to the quarter agree in their phase within that grid, whatever their
delay; the length of their mean phasor says how well.
"""

from __future__ import annotations

import numpy as np

from contigtools.networks.layers import Floats, Ints
from contigtools.timing.playing import Bools, Playing

GRIDS = np.array([1, 2, 3, 4, 6, 8, 12, 16])
_WINDOW = 48  # chords that are tested together
_CHANCE = 7.5  # random onsets pass the test once in e to this power
_STEADY_SHARE = 0.75  # of the windows: a song may end in free time
_LONGEST_SEARCH = 3600.0  # seconds
_SAMPLE, _FASTEST, _SLOWEST = 0.01, 0.07, 1.6  # seconds: in the search for a pulse
_ROLLED = (0.07, 0.25)  # seconds: to the next note of a rolled chord at most, and held at least
_AS_ONE = 0.003  # seconds
_SWING = (0.56, 0.72)  # where in the beat a swung note may fall


def _phasors(times: Floats, grid: Ints | float) -> Floats:
    phasors: Floats = np.exp(2j * np.pi * np.multiply.outer(times, grid))
    return phasors


def _off(times: Floats, grid: int) -> Floats:
    return times - np.round(times * grid) / grid


def accent(beats: Floats, weights: Floats) -> float:
    """How much of the weight lies at one place in the beat, from 0 to 1."""
    return float(abs(np.average(_phasors(beats, 1), weights=weights)))


def delay_of(chords: Floats, weights: Floats, tick: float, trust: float) -> float | None:
    """By how much the beats come late; None if the chords keep to no grid.

    The grid gives the delay but for whole steps of it. Those are chosen so that heavy chords fall
    on beats, with `trust` as a bonus for leaving the beats where they are.
    """
    on_beats = np.abs(_off(chords, 1)) <= tick
    if on_beats.sum() >= max(0.7 * len(np.unique(np.floor(chords + tick))), len(chords) / 32):
        return 0.0  # whatever tuplets lie between them
    agreement = np.abs(_phasors(chords, GRIDS).mean(0))
    grid = int(GRIDS[np.argmax(agreement >= 0.8 * agreement.max())])
    delay = float(np.angle(_phasors(chords, grid).sum())) / (2 * np.pi * grid)
    delay += float(np.median(_off(chords - delay, grid)))
    if not _keeps_time(chords - delay):
        return None
    if abs(delay) <= tick:
        delay, trust = 0.0, 2 * trust
    shifts = delay + np.arange(grid) / grid
    accents = np.average(_phasors(chords, GRIDS[:2]), 0, weights)
    heaviness = (accents * _phasors(-shifts, GRIDS[:2])).real.sum(1)
    heaviness[0] += trust * min(10 * np.mean(np.abs(_off(chords - delay, 1)) < 0.06), 1)
    return float(_off(shifts, 1)[heaviness.argmax()])


def _keeps_time(chords: Floats) -> bool:
    starts = np.linspace(0, len(chords), max(len(chords) // _WINDOW, 1) + 1).astype(int)
    sums = np.add.reduceat(_phasors(chords, GRIDS).real, starts[:-1])
    is_no_chance = sums.sum(0).max() / len(chords) > min(np.sqrt(_CHANCE / len(chords)), 0.9)
    return bool(is_no_chance and np.mean(sums.max(1) / np.diff(starts) > 0.25) >= _STEADY_SHARE)


def pulse_of(seconds: Floats) -> float | None:
    """The longest period that most of the chords keep to from first to last, if there is one."""
    seconds = seconds - seconds[0]
    if not 2 * _SLOWEST < seconds[-1] < _LONGEST_SEARCH:
        return None
    strokes = np.bincount(np.round(seconds / _SAMPLE).astype(int))
    size = 4 << len(strokes).bit_length()
    rates = np.fft.rfftfreq(size, _SAMPLE)
    agreement = np.abs(np.fft.rfft(strokes, size)) / len(seconds)
    agreement[(rates < 1 / _SLOWEST) | (rates > 1 / _FASTEST)] = 0
    if agreement.max() < max(0.65, min(np.sqrt(1.6 * _CHANCE / len(seconds)), 0.9)):
        return None
    first = int(np.argmax(agreement >= 0.85 * agreement.max()))
    rate = rates[first + agreement[first : first + 8].argmax()]
    pulses = seconds * rate - np.angle(_phasors(seconds, rate).sum()) / (2 * np.pi)
    is_near = np.abs(_off(pulses, 1)) < 0.2
    counts = np.round(pulses[is_near])
    return float(np.polyfit(counts, seconds[is_near], 1)[0]) if len(set(counts)) > 1 else None


def lags(onsets: Floats, parts: Ints) -> Floats:
    """For each note, how far its part as a whole plays behind the beat."""
    found = np.zeros(len(onsets))
    for part in np.unique(parts):
        off_beat = _off(onsets[parts == part], 1)
        if len(near := off_beat[np.abs(off_beat) < 0.07]) >= max(_WINDOW / 3, len(off_beat) / 6):
            found[parts == part] = np.median(near)
    return found


def gathered(onsets: Floats, playing: Playing, parts: Ints) -> Floats:
    """The notes of a rolled chord all take the onset among theirs that is nearest to a beat."""
    is_long = playing.ends - playing.onsets > _ROLLED[1]
    held = np.flatnonzero(is_long | _end_as_one(playing, parts))
    held = held[np.argsort(parts[held], kind="stable")]
    opens = np.diff(playing.onsets[held], prepend=-1) > _ROLLED[0]
    opens |= np.diff(parts[held], prepend=-1) != 0
    firsts, roll = np.flatnonzero(opens), opens.cumsum() - 1
    times = onsets[held]
    misfit = np.minimum(np.abs(_off(times, 2)), np.abs(_off(times, 4)) + 0.03)
    anchors = times[np.lexsort((misfit, roll))[firsts]][roll]
    # A wider spread is a run, and a narrower one is the business of the subdivisions.
    spread = (np.maximum.reduceat(times, firsts) - times[firsts])[roll] if len(held) else times
    is_rolled = (
        (spread > 0.08) & (spread < 0.6) & (misfit[np.lexsort((misfit, roll))[firsts]][roll] < 0.05)
    )
    found = onsets.copy()
    found[held[is_rolled]] = anchors[is_rolled]
    return found


def _end_as_one(playing: Playing, parts: Ints) -> Bools:
    """The notes that stop together, of which one was struck just after another."""
    order = np.lexsort((playing.onsets, playing.ends, parts))
    onsets, ends = playing.onsets[order], playing.ends[order]
    is_apart = (np.diff(ends, prepend=-1) > _AS_ONE) | (np.diff(parts[order], prepend=-1) != 0)
    steps, release = np.diff(onsets, prepend=0), is_apart.cumsum()
    is_staggered = ~is_apart & (steps > _AS_ONE) & (steps <= _ROLLED[0])
    found = np.empty(len(order), bool)
    found[order] = np.bincount(release, is_staggered)[release] > 0
    return found


def swing_of(chords: Floats) -> tuple[float, float] | None:
    """The value that is played long-short, a quarter or an eighth, and the long note's share."""
    for unit in 1.0, 0.5:
        places = chords / unit % 1
        late = places[(_SWING[0] < places) & (places < _SWING[1])]
        thirds, halves = (int(np.sum(np.abs(places - place) < 0.05)) for place in (1 / 3, 1 / 2))
        between = int(np.sum((places > 0.1) & (places < 0.9)))
        if len(late) >= max(8, 0.45 * between, 0.12 * len(chords), 3 * thirds, 2.5 * halves):
            return unit, float(np.median(late))
    return None


def straightened(times: Floats, onsets: Floats, swing: tuple[float, float]) -> Floats:
    """`times` without their swing, but in those beats where `onsets` has some other rhythm."""
    unit, share = swing
    beats, places = np.divmod(onsets / unit, 1)
    is_other = (places > 0.1) & (places < 0.9) & (np.abs(places - share) > 0.08)
    own, places = np.divmod(times / unit, 1)
    even = (own + np.interp(places, [0, share, 1], [0, 0.5, 1])) * unit
    return np.where(np.isin(own, beats[is_other]), times, even)
