"""A part: who plays a staff, in the source or in the result."""

from typing import NamedTuple


class Part(NamedTuple):
    """What the source says of a spine, a staff, or a channel of a track."""

    name: str = ""  # as printed
    instrument: str = ""  # as the source names it, apart from the printed name: "Flute"
    program: int | None = None  # General MIDI, from 0
    staff: int = 1  # 2 and up: a further staff of the instrument that the part above belongs to
    transposition: tuple[int, int] = (0, 0)  # steps and semitones from written to sounding pitch
