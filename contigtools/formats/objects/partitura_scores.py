"""partitura's scores and performances. The notes keep the order of `note_array()`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from contigtools.formats.objects.arrays import as_tsv, columns_of
from contigtools.formats.tsv.reader import read
from contigtools.music.piece import Part, Piece
from contigtools.music.pitch import Interval, midi_number, spell, transposed

Path = tuple[int, ...]  # of a part, through the groups that hold it


def from_partitura(music: Any) -> Piece:
    """From a `Score`, `PartGroup`, `Part`, `Performance` or `PerformedPart`."""
    is_performed = hasattr(music, "performedparts") or hasattr(music, "controls")
    piece = _from_performance(music) if is_performed else _from_score(music)
    notes = [replace(note, extra=()) for note in piece.notes]
    return replace(piece, notes=notes, extra_columns=(), source="object", unvoiced_line=0)


def _from_score(score: Any) -> Piece:
    """Each staff is a part and each voice a layer, at sounding pitch."""
    from partitura.score import Transposition

    players = dict(_leaves(score))
    array = score.note_array(
        include_staff=True,
        include_pitch_spelling=True,
        include_time_signature=True,
        include_metrical_position=all(player.measures for player in players.values()),
    )
    paths = [_path_of(note_id, players) for note_id in array["id"]]
    places = [(path, max(int(staff), 1)) for path, staff in zip(paths, array["staff"], strict=True)]
    numbers = {place: number for number, place in enumerate(sorted(set(places)), 1)}
    voices = sorted(set(zip(places, array["voice"].tolist(), strict=True)))
    layers = {
        voice: sum(other[0] == voice[0] for other in voices[:at]) for at, voice in enumerate(voices)
    }
    (piece,) = read(as_tsv(array), "score")
    shifts: dict[Path, Interval] = {}
    for (path, _), number in numbers.items():
        for mark in list(players[path].iter_all(Transposition))[:1]:
            shifts[path] = mark.diatonic or 0, mark.chromatic or 0
        staff = sum(other == path and n <= number for (other, _), n in numbers.items())
        name = players[path].part_name or ""
        piece.parts[number] = Part(name, staff=staff, transposition=shifts.get(path, (0, 0)))
    for note, place, row in zip(piece.notes, places, array, strict=True):
        note.part = note.staff = numbers[place]
        note.layer = layers[place, row["voice"]]
        written = str(row["step"]), int(row["alter"]), int(row["octave"])
        if midi_number(spell(*written)) == note.pitch:
            note.pitch, note.spelling = transposed(*written, shifts.get(place[0], (0, 0)))
    return piece


def _from_performance(performance: Any) -> Piece:
    """Each channel of a track is a part. A note ends with its key, not with the pedal."""
    players = dict(_leaves(performance))
    array = performance.note_array()
    keys = {(path, str(note["id"])): note for path in players for note in players[path].notes}
    columns = columns_of(array)
    places, durations = [], []
    for row in array:
        path = _path_of(row["id"], players)
        places.append((path, int(row["track"]), int(row["channel"])))
        key = keys.get((path, str(row["id"]).split("_", len(path))[-1]))
        is_same = key is not None and abs(key["note_on"] - row["onset_sec"]) < 0.001
        durations.append(
            key["note_off"] - key["note_on"] if key and is_same else row["duration_sec"]
        )
    numbers = {place: number for number, place in enumerate(sorted(set(places)), 1)}
    columns |= {"duration_sec": durations, "part": [numbers[place] for place in places]}
    (piece,) = read(as_tsv(columns), "performance")
    for (path, _, channel), number in numbers.items():
        player = players[path]
        names = (meta["name"] for meta in player.meta_other if meta["type"] == "track_name")
        programs = (each["program"] for each in player.programs if each["channel"] == channel)
        piece.parts[number] = Part(player.part_name or next(names, ""), "", next(programs, None))
    return piece


def _leaves(music: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """partitura numbers the members of a list only if it has several."""
    names = (name for name in ("parts", "performedparts", "children") if hasattr(music, name))
    if not (name := next(names, "")):
        yield path, music
        return
    members = getattr(music, name)
    for number, member in enumerate(members):
        yield from _leaves(member, (*path, number) if len(members) > 1 else path)


def _path_of(note_id: str, players: dict[Path, Any]) -> Path:
    numbers = tuple(map(int, re.findall(r"P([0-9]+)_", note_id)))
    return next(numbers[:depth] for depth in range(len(numbers) + 1) if numbers[:depth] in players)
