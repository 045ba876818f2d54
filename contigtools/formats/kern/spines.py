"""The structure of a Humdrum file: which field of each record belongs to which spine."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.limits import MAX_SPINES

_PATH_CHANGES = frozenset(("*^", "*v", "*x", "*+", "*-"))


class Track:
    """A spine with all its sub-spines."""

    __slots__ = ("kind", "owner", "part", "staves", "verse")

    def __init__(self, kind: str) -> None:
        self.kind = kind  # "kern", "text"; "" after *+, until the next record names it
        self.staves: tuple[int, ...] = ()
        self.part = 0  # kern only
        self.owner: Track | None = None  # the nearest kern track to the left
        self.verse = 0  # lyrics only


class Spine:
    """A column of fields, from one change of the spine paths to the next."""

    __slots__ = ("end", "layer", "ossia", "parents", "percussion", "token", "track")

    def __init__(self, track: Track, parents: tuple[Spine, ...] = ()) -> None:
        self.track = track
        self.parents = parents
        self.layer = 0
        self.ossia = False
        self.percussion = False
        self.end = -1  # of its last note or rest; -1 before the first
        self.token = ""  # that note or rest


class Stretch(NamedTuple):
    """Consecutive records with the same spines. A global comment is a record of one field."""

    line: int  # of the record that set up these spines
    spines: list[Spine]
    records: list[tuple[int, list[str]]]  # line number and fields


def stretches_of(lines: list[str]) -> tuple[list[Stretch], list[Track]]:
    """The stretches of one piece, and its tracks from left to right."""
    tracks: list[Track] = []
    stretches = [Stretch(0, [], [])]
    spines, records = stretches[0][1:]
    last = 1
    for number, line in enumerate(lines, 1):
        line = line.rstrip()
        if not line:
            continue
        last = number
        if line.startswith("!!"):
            records.append((number, [line]))
            continue
        fields = line.split("\t")
        if "" in fields or " " in line:
            fields = [field.strip() for field in fields if field.strip()]
        if not spines:
            tracks = _first_tracks(fields, number, ended=bool(tracks))
            stretches.append(Stretch(number, [Spine(track) for track in tracks], []))
            spines, records = stretches[-1][1:]
            continue
        if len(fields) != len(spines):
            raise InputError(_fields_fault(len(spines), fields, lines[number:]), number)
        records.append((number, fields))
        if fields[0][0] == "*":
            _name_added_tracks(spines, fields, number)
            if not _PATH_CHANGES.isdisjoint(fields):
                stretches.append(Stretch(number, _next_spines(spines, fields, tracks, number), []))
                spines, records = stretches[-1][1:]
    if not tracks:
        raise InputError("no music: a kern file starts with a **kern record", last)
    if spines:
        raise InputError("the spines do not end with *-: the file is cut short", last)
    if not any(track.kind == "kern" for track in tracks):
        raise InputError("no **kern spine", stretches[1].line)
    return stretches, tracks


def _fields_fault(expected: int, fields: list[str], later_lines: list[str]) -> str:
    fault = f"expected {expected} fields, found {len(fields)}"
    if len(fields) < expected and not any(later_lines) and fields[-1] != "*-":
        return f"{fault}: the file is cut short"
    if len(fields) < expected == len(" ".join(fields).split()):
        return f"{fault}; fields are separated by tabs, not spaces"
    return fault


def _first_tracks(fields: list[str], line: int, *, ended: bool) -> list[Track]:
    if ended:
        raise InputError("a record after the spines have ended with *-", line)
    if not all(field.startswith("**") for field in fields):
        raise InputError("data before the **kern record that opens the spines", line)
    if any(" **" in field for field in fields):
        raise InputError("spines are separated by spaces; Humdrum needs tabs", line)
    _check_count(len(fields), line)
    return [Track(field[2:]) for field in fields]


def _check_count(spines: int, line: int) -> None:
    if spines > MAX_SPINES:
        raise InputError(f"more than {MAX_SPINES} spines", line)


def _name_added_tracks(spines: list[Spine], fields: list[str], line: int) -> None:
    for spine, field in zip(spines, fields, strict=True):
        if field[0] != "*":
            raise InputError(f"{field[:40]!r} in a record of interpretations", line)
        if field.startswith("**") and field[2:] != spine.track.kind:
            if spine.track.kind:
                raise InputError(f"{field[:40]!r} in a spine that is already open", line)
            spine.track.kind = field[2:]
        elif not spine.track.kind:
            raise InputError("a spine added by *+ needs a type, such as **kern", line)


def _next_spines(
    spines: list[Spine], fields: list[str], tracks: list[Track], line: int
) -> list[Spine]:
    exchanged = [index for index, field in enumerate(fields) if field == "*x"]
    if len(exchanged) not in (0, 2):
        raise InputError("*x must stand in exactly two spines", line)
    spines = spines.copy()
    if exchanged:
        left, right = exchanged
        spines[left], spines[right] = spines[right], spines[left]
    following: list[Spine] = []
    for field, pairs in groupby(zip(fields, spines, strict=True), key=lambda pair: pair[0]):
        group = tuple(spine for _, spine in pairs)
        if field == "*v":
            if len(group) < 2 or len({spine.track.kind for spine in group}) > 1:
                raise InputError("*v must join neighbouring spines of one type", line)
            following.append(Spine(group[0].track, group))
        elif field != "*-":
            for spine in group:
                following += [Spine(spine.track, (spine,)) for _ in range(1 + (field == "*^"))]
                if field == "*+":
                    following.append(Spine(Track("")))
                    tracks.insert(tracks.index(spine.track) + 1, following[-1].track)
    _check_count(max(len(following), len(tracks)), line)
    return following


def number_layers(spines: list[Spine]) -> None:
    """Count each track's sub-spines from the left, passing over ossias."""
    seen: Counter[Track] = Counter()
    for spine in spines:
        spine.layer = seen[spine.track]
        seen[spine.track] += not spine.ossia
