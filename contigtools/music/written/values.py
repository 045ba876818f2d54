"""Written pitches, lengths, meters and keys in a piece's terms."""

from __future__ import annotations

from fractions import Fraction
from math import lcm

from contigtools.errors import InputError
from contigtools.music.keys import alterations, key_of, signature_of, transposed_fifths
from contigtools.music.piece import Note, Sign
from contigtools.music.pitch import SEMITONES, step_alter_octave
from contigtools.music.rhythm import drawn_value


def dotted(wholes: Fraction, dots: int) -> tuple[Fraction, str]:
    """Quarters and kern rhythm of a value, given in whole notes, with these dots."""
    if wholes in (2, 4, 8):
        rhythm = "0" * (wholes.numerator.bit_length() - 1)
    else:
        rhythm = str(wholes.denominator) + (f"%{wholes.numerator}" * (wholes.numerator > 1))
    return 4 * wholes * (2 - Fraction(1, 2**dots)), rhythm + "." * dots


def summed_meter(terms: list[tuple[int, int]]) -> str:
    """An additive meter, such as 3/8 + 2/4, as its sum."""
    if min(min(term) for term in terms) < 1:
        raise InputError("a meter needs positive numbers")
    common = 1
    for _, unit in terms:
        common = min(lcm(common, unit), 10_000)
    total = sum(count * common // unit for count, unit in terms)
    if max(total, common) > 9999:
        raise InputError("a meter's numbers must be under 10,000")
    return f"{total}/{common}"


def sounding_key(
    time: int, fifths: int, mode: str | None, transposition: tuple[int, int]
) -> list[Sign]:
    """The signature at sounding pitch, then the key if the mode names one."""
    fifths = transposed_fifths(fifths, transposition)
    signs = [Sign(time, "key_signature", signature_of(fifths))]
    if mode in ("major", "minor"):
        signs.append(Sign(time, "key", key_of(fifths, mode == "minor")))
    return signs


def tempo_text(quarters_a_minute: Fraction) -> str:
    """A tempo sign's text; "" if the rate is no tempo."""
    return f"{float(quarters_a_minute):.7g}" if 0.01 <= quarters_a_minute < 10**6 else ""


def tremolo_mark(strokes: int, rhythm: str, *, is_pair: bool = False) -> str:
    """A measured tremolo, by the rhythm of its repetitions: "@16@".

    Each of a pair of notes has "@@16@@", and is drawn twice as long as its rhythm.
    """
    halvings, _, (actual, normal) = drawn_value(rhythm)
    per_whole, remainder = divmod(2 ** (max(halvings - is_pair, 2) + strokes) * actual, normal)
    return "" if remainder else str(per_whole).join(["@" * (1 + is_pair)] * 2)


def hyphenated(syllable: str, continues: bool, goes_on: bool) -> str:
    """A syllable as **text has it."""
    return "-" * continues + syllable + "-" * goes_on


def by_verse(syllables: list[tuple[str, str]]) -> tuple[str, ...]:
    """Syllables, each after its verse's label, in order of verse; "" for a verse that has none."""
    verses: dict[int, str] = {}
    last = 0
    for label, text in syllables:
        digits = label[len(label.rstrip("0123456789")) :]  # Sibelius writes "part1verse2"
        verse = int(digits) if 0 < len(digits) < 3 else 1
        if verse in verses or verse < 1:
            verse = last + 1
        verses[verse], last = text, max(last, verse)
    return tuple(verses.get(verse + 1, "") for verse in range(last))


def size_ornaments(marks: str, note: Note, signature: str) -> str:
    """Kern writes a trill or mordent in lower case if its other note is a semitone away."""
    if set(marks).isdisjoint("TMW"):
        return marks
    step = "CDEFGAB".index(step_alter_octave(note.spelling)[0])
    for mark, direction in (("T", 1), ("M", 1), ("W", -1)):
        letter = "CDEFGAB"[(step + direction) % 7]
        other = SEMITONES[letter] + alterations(signature).get(letter, 0)
        if direction * (other - note.pitch) % 12 < 2:
            marks = marks.replace(mark, mark.lower())
    return marks
