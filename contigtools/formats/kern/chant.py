"""Unmeasured chant within polyphony: notes without durations, which take no time."""

import re
from collections.abc import Iterator

from contigtools.formats.kern.spines import Stretch

Cell = tuple[list[str], int]  # a record's fields, and a column

_MEASURED = re.compile("[0-9qQ]")
_NOTE = re.compile("[^r]*[a-gA-G][^r]*")


def as_grace_notes(stretches: list[Stretch]) -> int:
    """Rewrites each intonation, and counts its notes. A slip in measured music is left to fail.

    An intonation is two or more such notes that open a bar, in a piece that has measured notes too.
    If it fills the bar, the other voices' rests go.
    """
    bars = list(_bars(stretches))
    intonations: list[Cell] = []
    rests: list[Cell] = []
    has_measured_notes = False
    for records in bars:
        chant: list[Cell] = []
        silent: list[Cell] = []
        for cells in records:
            notes = [(fields, at) for fields, at in cells if _NOTE.fullmatch(fields[at])]
            if any(_MEASURED.search(fields[at]) for fields, at in notes):
                has_measured_notes = True
                silent = [(fields, at) for fields, at in silent if not _MEASURED.search(fields[at])]
                break
            chant += notes
            silent += [(fields, at) for fields, at in cells if "r" in fields[at]]
        if len(chant) > 1:
            intonations += chant
            rests += silent
    if not has_measured_notes:
        return 0
    for fields, at in intonations:
        fields[at] = " ".join(f"{member}q" for member in fields[at].split())
    for fields, at in rests:
        fields[at] = "."
    return len(intonations)


def _bars(stretches: list[Stretch]) -> Iterator[list[list[Cell]]]:
    """The kern tokens of each data record, a bar at a time."""
    bar: list[list[Cell]] = []
    for _, spines, records in stretches:
        columns = [at for at, spine in enumerate(spines) if spine.track.kind == "kern"]
        for _, fields in records:
            if fields[0][0] == "=":
                yield bar
                bar = []
            elif fields[0][0] not in "!*":
                bar.append([(fields, at) for at in columns])
    yield bar
