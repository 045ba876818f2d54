"""A separation: the value that stands beside a piece and says which note is in which voice."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from contigtools.music.parts import Part


class Group(NamedTuple):
    """Parts whose notes are separated together, or one part that is kept as it is."""

    parts: tuple[int, ...]
    is_kept: bool = False


@dataclass(frozen=True, slots=True)
class Separation:
    """Each sequence has an item for each of the piece's notes, and 0 where there is none.

    Contigs, voices and steps are numbered from 1 through the whole piece, one group after another.
    """

    contigs: Sequence[int]  # where the note starts
    fragments: Sequence[int]  # within that contig, 1 at the top
    voices: Sequence[int]  # or streams; 1 is the highest
    hands: Sequence[int]  # 1 right, 2 left
    confidences: Sequence[float | None]  # of the link into the note, to four decimals
    steps: Sequence[int]  # which connection made that link
    groups: tuple[Group, ...] = ()  # from the top; none if all the notes are taken together
    is_connected: bool = False  # else the piece is only cut into contigs
    policy: str = ""
    streams: bool = False  # it stopped early or cut links, so a voice's number names a stream
    order: tuple[int, ...] = ()  # boundaries as they were closed; n follows contig n
    used_staves: bool = False  # the source's staves and stems counted as evidence
    players: Mapping[int, Part] = field(default_factory=dict)  # by voice, where `--for` names them
    lines: bool = False  # no voice is to sound two notes

    @classmethod
    def blank(cls, notes: int, **known: Any) -> Separation:
        """With nothing but the fields given."""
        none = (0,) * notes
        return replace(cls(none, none, none, none, (None,) * notes, none), **known)

    @classmethod
    def of(cls, voices: Sequence[int], **known: Any) -> Separation:
        """Voices that come from elsewhere than a policy."""
        return cls.blank(len(voices), voices=voices, is_connected=True, **known)

    def of_notes(self, positions: Sequence[int]) -> Separation:
        """For the piece that has those notes alone."""
        names = "contigs", "fragments", "voices", "hands", "confidences", "steps"
        kept: dict[str, Any] = {n: [getattr(self, n)[at] for at in positions] for n in names}
        return replace(self, **kept)

    @property
    def kept_parts(self) -> set[int]:
        return {part for group in self.groups if group.is_kept for part in group.parts}
