"""Chooses clefs that need few ledger lines and seldom change."""

from functools import lru_cache

from contigtools.notation.layout import Clef, Layer

_CHANGE = 90  # the cost of changing clef, in semitones beyond the staff
_OCTAVE_CLEF = 5  # it must fit clearly better than the usual clefs
_COMFORTABLE = {"G2": (57, 81), "Gv2": (48, 69), "F4": (40, 60)}  # a ledger line or two


@lru_cache(maxsize=4096)
def _cost(low: int, high: int) -> tuple[int, ...]:
    """For G2, Gv2 and F4; far notes weigh more than in proportion."""
    beyond = [max(bottom - low, high - top, 0) for bottom, top in _COMFORTABLE.values()]
    return tuple(semitones + semitones**2 // 4 for semitones in beyond)


def choose_clefs(measures: list[list[Layer]], transposition: int) -> list[Clef]:
    """For an instrument that sounds so many semitones above what it reads."""
    treble = bass = octave = 0  # the least cost of reaching this measure in each clef
    changes = []  # whether that way changes to treble here, and to bass
    for layers in measures:
        pitches = [head.note.pitch for layer in layers for chord in layer for head in chord.heads]
        if not pitches:
            changes.append((False, False))
            continue
        in_treble, in_octave, in_bass = _cost(
            min(pitches) - transposition, max(pitches) - transposition
        )
        changes.append((bass + _CHANGE < treble, treble + _CHANGE < bass))
        treble, bass = (
            min(treble, bass + _CHANGE) + in_treble,
            min(bass, treble + _CHANGE) + in_bass,
        )
        octave += in_octave
    if octave * _OCTAVE_CLEF < min(treble, bass):
        return ["Gv2"] * len(measures)
    clefs: list[Clef] = []
    is_bass = bass < treble
    for change in reversed(changes):
        clefs.append("F4" if is_bass else "G2")
        is_bass ^= change[is_bass]
    return clefs[::-1]
