"""Written notes as a sequencer or a player would put them into MIDI."""

import random
from fractions import Fraction as F

import contigtools
from contigtools.music import meter
from contigtools.music.piece import Note, Piece, Sign, Touch
from contigtools.timing.played import add_played_time
from contigtools.timing.quantising import quantise

TICKS = 480


def read(file):
    return next(contigtools.read(file))


def values(piece):
    quarter = piece.ticks_per_quarter
    return [(F(n.onset, quarter), F(n.duration, quarter), n.pitch) for n in piece.notes]


def midi(rows, tempo=100, time_signature="4/4"):
    """A piece as MIDI gives it, from onsets and ends in quarter notes, and pitches."""
    notes = []
    for onset, end, pitch in rows:
        start = max(round(onset * TICKS), 0)
        notes.append(Note(start, max(round(end * TICKS) - start, 1), pitch, 1, touch=Touch(0, 70)))
    piece = Piece("test", TICKS, notes, max(n.onset + n.duration for n in notes), midi_events=[])
    piece.signs = [Sign(0, "tempo", str(tempo)), Sign(0, "meter", time_signature)]
    meter.add_bars(piece)
    add_played_time(piece)
    return piece


def exported(written, chance, gate=1, gap=0, delay=0, jitter=0, time_signature="4/4"):
    tempo = chance.choice([72, 90, 100, 120])

    def late():
        return delay + chance.gauss(0, jitter * tempo / 60)

    rows = [(at + late(), at + value * gate - gap + late(), key) for at, value, key in written]
    return midi(rows, tempo, time_signature)


def share_exact(written, piece):
    return sum(a == b for a, b in zip(written, values(quantise(piece)), strict=True)) / len(written)


def waltz(seed, bars=24):
    """Played freely: an upbeat, then bass and two chords under a tune. Also its written onsets."""
    chance, rows = random.Random(seed), [(0, 1, 72)]
    harmonies = [(48, 64, 67), (43, 62, 65), (43, 59, 65), (48, 60, 64), (41, 60, 65), (48, 64, 67)]
    for bar in range(bars):
        start, (bass, *chord) = 1 + 3 * bar, harmonies[bar % len(harmonies)]
        rows += [(start, 1, bass), *((start + beat, 1, key) for beat in (1, 2) for key in chord)]
        tune = chance.choice([[2, 1], [1.5, 0.5, 1], [1, 0.5, 0.5, 0.5, 0.5], [3]])
        for n, value in enumerate(tune):
            rows.append((start + sum(tune[:n]), value, chord[1] + 12 + [0, 2, -1, 0, -3][n]))

    def at(time):
        return 1.3 + 0.8 * time + 0.003 * time**2 + chance.gauss(0, 0.015)

    played = [(at(onset), at(onset + 0.85 * value), key) for onset, value, key in rows]
    return midi(played, 120), [onset for onset, *_ in rows]
