"""Parts and groups as words, for the records of the table and of kern."""

from collections.abc import Sequence

from contigtools.limits import MAX_NOTES
from contigtools.music.piece import Part
from contigtools.music.voices import Group


def part_words(number: int, part: Part) -> list[str]:
    """The number and the name; then, if any is known, all the rest."""
    program = "" if part.program is None else part.program
    rest = [part.instrument, program, part.staff, *part.transposition] * (part != Part(part.name))
    return list(map(str, [number, part.name, *rest]))


def parse_part(words: Sequence[str]) -> tuple[int, Part]:
    """Raises ValueError."""
    number, name, *rest = words
    if not rest:
        return count(number), Part(name)
    instrument, program, staff, steps, semitones = rest
    interval = int(steps), int(semitones)
    if max(map(abs, interval)) > 127:
        raise ValueError(interval)
    sound = count(program, 127) if program else None
    return count(number), Part(name, instrument, sound, count(staff) or 1, interval)


def group_words(group: Group) -> list[str]:
    return ["kept" if group.is_kept else "separated", *map(str, group.parts)]


def parse_group(words: Sequence[str]) -> Group:
    """Raises ValueError."""
    kind, *parts = words
    if kind not in ("kept", "separated") or not parts:
        raise ValueError(kind)
    return Group(tuple(map(count, parts)), kind == "kept")


def count(word: str, most: int = MAX_NOTES) -> int:
    if not 0 <= int(word) <= most:
        raise ValueError(word)
    return int(word)
