"""Finds the players that `--for` names."""

from __future__ import annotations

import re
from collections.abc import Iterable

from contigtools.errors import InputError
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.music.players import PLAYERS, Performer

_SINGERS = {"s": "soprano", "a": "alto", "t": "tenor", "b": "bass"}
_OTHER_NAMES = {"violoncello": "cello", "contrabass": "double bass"}


def load_players(wanted: str | Iterable[str] | None) -> tuple[Performer, ...]:
    """From the top: "satb", or names, which one text separates by commas."""
    if wanted is None:
        return ()
    names = wanted.split(",") if isinstance(wanted, str) else list(wanted)
    names = [" ".join(name.lower().split()) for name in names]
    if len(names) == 1 and re.fullmatch("[satb]+", names[0]):
        names = [_SINGERS[letter] for letter in names[0]]
    if not 1 <= len(names) <= MAX_SIMULTANEOUS_NOTES:
        raise InputError(f"--for takes 1 to {MAX_SIMULTANEOUS_NOTES} players, not {len(names)}")
    return tuple(_listed(_SINGERS.get(name, name)) or _from_music21(name) for name in names)


def _listed(name: str) -> Performer | None:
    return PLAYERS.get(name) or PLAYERS.get(_OTHER_NAMES.get(name, name.replace("-", " ")))


def _from_music21(name: str) -> Performer:
    """It knows other languages and abbreviations too."""
    from music21 import exceptions21, instrument

    try:
        found = instrument.fromString(name.replace("-", " "))
    except exceptions21.InstrumentException:
        found = None
    if (
        found is None
        or found.midiProgram is None
        or isinstance(found, instrument.UnpitchedPercussion)
    ):
        raise InputError(
            f"--for: no singer or pitched instrument is named {name[:40]!r};"
            " give a choir such as satb, or a list such as flute,oboe,clarinet,bassoon"
        )
    title, interval = type(found)().instrumentName, found.transposition
    sounds = (interval.generic.staffDistance, interval.semitones) if interval else (0, 0)
    if player := _listed(title.lower()):
        is_same = interval == type(found)().transposition
        return player if is_same else player._replace(name=name.title(), transposition=sounds)
    lowest = found.lowestNote.midi if found.lowestNote else 0
    highest = found.highestNote.midi if found.highestNote else 127
    return Performer(title, found.midiProgram, range(lowest, highest + 1), (), sounds)
