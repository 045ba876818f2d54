"""Reads the spines beside the notes: lyrics, fingerings, dynamics and analyses."""

import re
from collections import Counter

from contigtools.formats.kern.notes import HeadAt, replace_head
from contigtools.formats.kern.spines import Track
from contigtools.music.piece import Annotation, Direction, Piece
from contigtools.music.signs import HAIRPIN_STOPS

LYRICS = ("text", "silbe")
DYNAMICS = ("dynam", "dyn")
ANNOTATIONS = ("harm", "rhrm", "mxhm", "harte", "jazz", "root", "fb", "fba", "function", "form")
# A hairpin's end, its start, or a dynamic with the sign that places it above or below.
_DYNAMIC = re.compile(r"(\[\[?|\]\]?|[<>])|([^\s\[\]()<>]+)[<>]?")


def assign_tracks(tracks: list[Track]) -> None:
    """Number the parts from the right, and give every track the part that it stands beside."""
    parts = [track for track in tracks if track.kind == "kern"]
    for number, track in enumerate(reversed(parts), 1):
        track.part, track.staves = number, (number,)
    owner = parts[0]
    verses: Counter[Track] = Counter()
    for track in tracks:
        owner = track.owner = track if track.kind == "kern" else owner
        if track.kind in LYRICS:
            track.verse = verses[owner]
            verses[owner] += 1


class SideSpines:
    def __init__(self, piece: Piece, tracks: list[Track]) -> None:
        self._piece = piece
        self._parts = [track for track in tracks if track.kind == "kern"]
        self._annotations = {
            track: Annotation(track.kind, []) for track in tracks if track.kind in ANNOTATIONS
        }
        piece.annotations += self._annotations.values()
        for track in tracks:
            if track.kind not in ("kern", "fing", *LYRICS, *DYNAMICS, *ANNOTATIONS):
                piece.left_out[f"**{track.kind[:40]} spines"] += 1

    def add(self, track: Track, token: str, time: int, end: int, heads: list[HeadAt]) -> None:
        """Take a token from a record that lasts from `time` to `end` and attacks `heads`."""
        if track.kind in LYRICS:
            self._add_syllable(track, token, heads)
        elif track.kind == "fing":
            self._add_fingers(track, token.split(), heads)
        elif track.kind in DYNAMICS:
            parts = self._parts_under(track)
            awaited = None
            for hairpin, dynamic in _DYNAMIC.findall(token):
                # A stop waits for the record's end if it is doubled, or follows its own start.
                when = end if len(hairpin) == 2 or hairpin == awaited else time
                awaited = HAIRPIN_STOPS.get(hairpin, awaited)
                self._piece.directions.append(
                    Direction(
                        when, "hairpin" if hairpin else "dynamic", hairpin[:1] or dynamic, parts
                    )
                )
        elif track in self._annotations:
            self._annotations[track].tokens.append((time, token))

    def _parts_under(self, track: Track) -> tuple[int, ...]:
        assert track.owner
        staves = track.staves or track.owner.staves
        parts = [other.part for other in reversed(self._parts) if other.staves[0] in staves]
        return tuple(parts) or (track.owner.part,)

    def _add_fingers(self, track: Track, fingers: list[str], heads: list[HeadAt]) -> None:
        """In the order of the record's notes. The last of them takes any that are over."""
        assert track.owner
        played = [place for place in heads if place[0].part == track.owner.part]
        self._piece.left_out["fingerings without a note"] += not played
        fingers[len(played) - 1 :] = ["-".join(fingers[len(played) - 1 :])]
        for (note, index), finger in zip(played, fingers, strict=False):
            replace_head(note, index, note.heads[index]._replace(fingers=finger))

    def _add_syllable(self, track: Track, token: str, heads: list[HeadAt]) -> None:
        assert track.owner
        sung = [place for place in heads if place[0].part == track.owner.part]
        if not sung:
            self._piece.left_out["syllables without a note"] += 1
            return
        note, index = min(sung, key=lambda place: (place[0].layer, -place[0].pitch))
        head = note.heads[index]
        lyrics = [*head.lyrics, *[""] * (track.verse + 1 - len(head.lyrics))]
        lyrics[track.verse] = f"{lyrics[track.verse]} {token}".lstrip()
        replace_head(note, index, head._replace(lyrics=tuple(lyrics)))
