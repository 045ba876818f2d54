"""Kern pitch spellings ("cc#", "BB-") and MIDI numbers."""

import re
from functools import lru_cache

from contigtools.errors import InputError

STEPS = "CDEFGAB"

Interval = tuple[int, int]  # steps and semitones upwards

SPELLING = re.compile(r"([a-gA-G])\1*(#*|-*)")
SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_WIDEST_TRANSPOSITION = 96
_PLAIN_NAMES = ("C", "C#", "D", "E-", "E", "F", "F#", "G", "A-", "A", "B-", "B")


@lru_cache(maxsize=1024)
def step_alter_octave(spelling: str) -> tuple[str, int, int]:
    """ "cc#" is ("C", 1, 5). Middle C starts octave 4."""
    letters = spelling.rstrip("#-")
    octave = 3 + len(letters) if letters.islower() else 4 - len(letters)
    return letters[0].upper(), spelling.count("#") - spelling.count("-"), octave


def spell(step: str, alter: int, octave: int) -> str:
    """The inverse of `step_alter_octave`."""
    letters = step.lower() * (octave - 3) if octave > 3 else step.upper() * (4 - octave)
    return letters + "#" * alter + "-" * -alter


def midi_number(spelling: str) -> int:
    step, alter, octave = step_alter_octave(spelling)
    return 12 * (octave + 1) + SEMITONES[step] + alter


def plain_spelling(pitch: int) -> str:
    """A spelling for a MIDI number, with no regard to the key."""
    step, alter, _ = step_alter_octave(_PLAIN_NAMES[pitch % 12])
    return spell(step, alter, pitch // 12 - 1)


@lru_cache(maxsize=4096)
def transposed(step: str, alter: int, octave: int, interval: Interval) -> tuple[int, str]:
    """A written pitch's MIDI number and spelling, `interval` steps and semitones higher."""
    pitch = 12 * (octave + 1) + SEMITONES[step] + alter + interval[1]
    if not 0 <= pitch <= 127:
        raise InputError(f"a pitch is outside MIDI's range of 0 to 127: {pitch}")
    octave, degree = divmod(7 * octave + STEPS.index(step) + interval[0], 7)
    sharps = pitch - 12 * (octave + 1) - SEMITONES[STEPS[degree]]
    return pitch, plain_spelling(pitch) if abs(sharps) > 3 else spell(STEPS[degree], sharps, octave)


def transposition_of(semitones: int, steps: int | None = None) -> Interval:
    """An instrument's. Steps that are missing, or octaves off, follow from the semitones."""
    if abs(semitones) > _WIDEST_TRANSPOSITION:
        raise InputError(f"a transposition by {semitones} semitones is more than eight octaves")
    usual = round(semitones * 7 / 12)
    return usual if steps is None else steps + 7 * round((usual - steps) / 7), semitones


def as_written(spelling: str, transposition: Interval) -> str:
    """For an instrument that sounds that much higher than it reads."""
    if transposition == (0, 0):
        return spelling
    return transposed(*step_alter_octave(spelling), (-transposition[0], -transposition[1]))[1]
