"""Seeded random scores of any size, written without the package's own writers."""

import random
from fractions import Fraction
from typing import NamedTuple

TICKS = 12  # a quarter note
BAR = 4 * TICKS
NOTES_PER_BAR = 5.55  # of one part, on average
RHYTHMS = {3: "16", 4: "12", 6: "8", 9: "8.", 12: "4", 18: "4.", 24: "2"}
HALF_BARS = (
    [24],
    [12, 12],
    [18, 6],
    [6, 6, 12],
    [6] * 4,
    [9, 3, 12],
    [3] * 4 + [6, 6],
    [12, 4, 4, 4],
)
SCALE = {"c": 0, "d": 2, "e": 4, "f#": 6, "g": 7, "a": 9, "b": 11}


class Score(NamedTuple):
    bars: int
    parts: list[dict[int, str]]  # from the top: kern tokens by onset
    notes: list[tuple[Fraction, Fraction, int, int]]  # onset, duration, pitch and part

    def kern(self, order=None):
        """`order` lists the parts from left to right; by default the lowest is first."""
        spines = [self.parts[index] for index in order or reversed(range(len(self.parts)))]
        lines = ["\t".join([record] * len(spines)) for record in ("**kern", "*k[f#]", "*M4/4")]
        for time in sorted(set().union(*spines)):
            if time % BAR == 0:
                lines.append("\t".join([f"={time // BAR + 1}"] * len(spines)))
            lines.append("\t".join(spine.get(time, ".") for spine in spines))
        lines += ["\t".join([record] * len(spines)) for record in ("==", "*-")]
        return "\n".join(lines) + "\n"

    def tsv(self, notes=None):
        rows = [("onset", "duration", "pitch", "part"), *(notes or self.notes)]
        return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def compose(seed, voices, notes):
    """About that many notes, with rests, ties, triplets, chords, crossings and unisons."""
    chance = random.Random(seed)
    bars = max(1, round(notes / voices / NOTES_PER_BAR))
    score = Score(bars, [], [])
    for part in range(voices):
        spacing = min(4, 28 / voices)
        _compose_part(score, chance, middle=round(37 + spacing * ((voices - 1) / 2 - part)))
    return score


def _compose_part(score, chance, middle):
    tokens = {}
    score.parts.append(tokens)
    degree, time, held = middle, 0, False
    while time < score.bars * BAR:
        resting = time and not held and chance.random() < 0.1
        for ticks in [24] if resting else chance.choice(HALF_BARS):
            rhythm, quarters = RHYTHMS[ticks], Fraction(ticks, TICKS)
            if resting:
                tokens[time] = f"{rhythm}r"
            elif held:
                tokens[time], held = f"{rhythm}{_spelling(degree)}]", False
                onset, duration, *rest = score.notes.pop()
                score.notes.append((onset, duration + quarters, *rest))
            else:
                step = chance.choice((-1, -1, -1, 1, 1, 1, 0, -2, 2, -3, 4))
                degree += step if abs(degree + step - middle) <= 4 else -step
                chord = [degree, degree - 2] if chance.random() < 0.01 else [degree]
                ends_bar = (time + ticks) % BAR == 0 and time + ticks < score.bars * BAR
                held = ends_bar and len(chord) == 1 and chance.random() < 0.2
                tokens[time] = " ".join("[" * held + rhythm + _spelling(each) for each in chord)
                onset, part = Fraction(time, TICKS), len(score.parts)
                score.notes.extend((onset, quarters, _pitch(each), part) for each in chord)
            time += ticks


def _pitch(degree):
    return 12 * (degree // 7) + list(SCALE.values())[degree % 7]


def _spelling(degree):
    name, octave = list(SCALE)[degree % 7], degree // 7 - 1
    letters = name[0] * (octave - 3) if octave > 3 else name[0].upper() * (4 - octave)
    return letters + name[1:]
