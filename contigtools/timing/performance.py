"""Quantises a performance: onsets go onto the player's own pulse, and lines are made legato."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest
from statistics import median

from contigtools.music import meter
from contigtools.music.piece import Note, Piece, Sign
from contigtools.timing.barring import accents, likely_meters, set_meter, strengths
from contigtools.timing.pulse import Player, Pulse
from contigtools.timing.steadying import steady_playing

PULSE = 24  # ticks
# Into how many parts a pulse may be cut, and what that costs in seconds of error.
_SUBDIVISIONS = {1: 0.0, 2: 0.008, 4: 0.035, 3: 0.04, 6: 0.07, 8: 0.08, 12: 0.1, 24: 0.2}
_MERGE = 1.0  # the cost of turning two notes of a line into a chord


def quantise(piece: Piece, voices: Sequence[int]) -> None:
    """Replace the piece's ticks, times, tempo, meter and barlines."""
    seconds = meter.seconds(piece)
    notes = piece.notes
    played = [(seconds(note.onset), seconds(note.onset + note.duration)) for note in notes]
    spans = steady_playing(played, [note.pitch for note in notes])
    lines: dict[float, set[int]] = defaultdict(set)
    for note, voice, (onset, _) in zip(notes, voices, spans, strict=True):
        lines[onset].add(voice or -note.pitch)
    times = sorted(lines)
    weights = accents(_heard_lengths(voices, spans))
    player = Player(times, [weights[time] for time in times])
    counts = {times[index]: count for index, count in player.unmetered().items()}
    on_pulse = [index for index, (onset, _) in enumerate(spans) if onset in counts]
    counted = [Note(counts[spans[index][0]], 1, notes[index].pitch) for index in on_pulse]
    pulse = player.count(likely_meters(counted, [voices[index] for index in on_pulse], 1))
    ticks = _place_onsets(pulse, times, [lines[time] for time in times])
    anchors = [times[index] for index in pulse.anchors]
    periods = [
        (b - a) / (n - m) for (a, m), (b, n) in pairwise(zip(anchors, pulse.counts, strict=True))
    ]
    period = median(periods) if periods else 0.25
    clock = _clock(times, ticks, PULSE / period)
    quarter = piece.ticks_per_quarter = PULSE * pulse.meter.pulses_per_quarter
    beat = quarter * 3 // 2 if pulse.meter.text.endswith("/8") else quarter
    for note, (onset, end) in zip(notes, spans, strict=True):
        note.onset = round(clock(onset))
        if note.duration:
            note.duration = max(round(clock(end)) - note.onset, 1)
    _place_ends(notes, voices, ticks, beat)
    bar = PULSE * len(strengths(pulse.meter))
    piece.length = -(-max(note.onset + note.duration for note in notes) // bar) * bar or bar
    tempo = max(round(60 / period / pulse.meter.pulses_per_quarter), 1)
    keys = [sign for sign in piece.signs if sign.kind in ("key_signature", "key")]
    piece.signs = [Sign(0, "tempo", str(tempo))]
    piece.signs += [
        sign._replace(time=max(round(clock(seconds(sign.time)) / bar), 0) * bar if sign.time else 0)
        for sign in keys
    ]
    set_meter(piece, pulse.meter.text, 0)


def _heard_lengths(
    voices: Sequence[int], spans: list[tuple[float, float]]
) -> list[tuple[float, float]]:
    """Onsets and lengths, where a detached note lasts on towards the next of its voice."""
    onsets: dict[int, list[float]] = defaultdict(list)
    for voice, onset in sorted(
        {(voice, span[0]) for voice, span in zip(voices, spans, strict=True)}
    ):
        onsets[voice].append(onset)
    heard = []
    for voice, (onset, end) in zip(voices, spans, strict=True):
        line, length = onsets[voice], max(end - onset, 0.01)
        following = bisect_right(line, onset)
        if voice and following < len(line) and line[following] - onset < 4 * length:
            length = line[following] - onset
        heard.append((onset, length))
    return heard


def _place_onsets(pulse: Pulse, times: list[float], lines: list[set[int]]) -> list[int]:
    """Each onset's tick. Those between two anchors take the simplest subdivision that fits."""
    ticks = [PULSE * pulse.counts[0]]
    for (first, start), (last, end) in pairwise(zip(pulse.anchors, pulse.counts, strict=True)):
        period = (times[last] - times[first]) / (end - start)
        exact = [(time - times[first]) / period for time in times[first : last + 1]]
        options = []
        for parts, cost in _SUBDIVISIONS.items():
            slots = [round(place * parts) for place in exact]
            for index, slot in enumerate(slots):
                cost += period * abs(slot / parts - exact[index]) / max(len(slots) - 2, 1)
                if index and slot == slots[index - 1]:
                    cost += _MERGE * bool(lines[first + index] & lines[first + index - 1])
            options.append((cost, [PULSE * start + slot * PULSE // parts for slot in slots[1:]]))
        ticks += min(options)[1]
    return ticks


def _clock(times: list[float], ticks: list[int], last_rate: float) -> Callable[[float], float]:
    """From seconds to ticks, evenly between onsets."""

    def at(time: float) -> float:
        index = max(bisect_right(times, time) - 1, 0)
        rate = last_rate
        if index + 1 < len(times):
            rate = (ticks[index + 1] - ticks[index]) / (times[index + 1] - times[index])
        return ticks[index] + (time - times[index]) * rate

    return at


def _place_ends(notes: list[Note], voices: Sequence[int], all_onsets: list[int], beat: int) -> None:
    """End each chord at its voice's next onset or, before a real rest, on a plain value."""
    chords: dict[int, dict[int, list[Note]]] = defaultdict(lambda: defaultdict(list))
    for index, note in enumerate(notes):
        if note.duration:
            chords[voices[index] or -index][note.onset].append(note)
    for voice, line in chords.items():
        onsets = sorted(line)
        for onset, following in zip_longest(onsets, onsets[1:]):
            end = onset + max(note.duration for note in line[onset])
            if following is not None and following - end < max(beat * 0.6, (end - onset) / 3):
                end = following
            elif voice <= 0 and _is_in(all_onsets, end):
                pass  # before separation, notes that meet must still meet
            else:
                grid = (
                    beat if end - onset > beat else 2 * PULSE if beat % (2 * PULSE) == 0 else PULSE
                )
                end = max((end + grid * 2 // 3) // grid, onset // grid + 1) * grid
                end = min(end, following or end)
            for note in line[onset]:
                note.duration = end - onset


def _is_in(ordered: list[int], value: int) -> bool:
    index = bisect_left(ordered, value)
    return ordered[index : index + 1] == [value]
