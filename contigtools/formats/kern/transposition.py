"""Spines marked `*Tr`, which do not hold the pitches that sounded before they were transposed.

A player's written part is marked so, and so is a whole piece that was moved to another key.
"""

import re
from functools import lru_cache

from contigtools.errors import InputError
from contigtools.formats.kern.instruments import described
from contigtools.formats.kern.spines import Stretch, Track
from contigtools.music.instruments import instrument_of
from contigtools.music.keys import fifths_of, signature_of, transposed_fifths
from contigtools.music.piece import Part
from contigtools.music.pitch import Interval, step_alter_octave, transposed
from contigtools.music.players import PLAYERS

_MARK = re.compile(r"\*Trd([+-]?[0-9]{1,2})c([+-]?[0-9]{1,3})")
_PITCH = re.compile(r"(([a-gA-G])\2*)(?:(#+|-+)|n)?")
_KEY = re.compile(r"\*([a-gA-G][#-]?)(:.*)")
_UNISON = (0, 0)


def to_sounding_pitch(stretches: list[Stretch]) -> list[str]:
    """Rewrites the written parts as `*ITr` spines. Returns what to tell the user.

    Parts are written ones unless all are moved alike, and by no instrument's own interval.
    """
    opening, parts, changes = _marks(stretches)
    if not changes and set(opening.values()) == {_UNISON}:
        return []
    if not (changes or len(set(opening.values())) > 1 or all(map(_fits, parts, opening.values()))):
        return ["*Tr moves all parts alike, so their pitches are taken as they stand"]
    current = dict(opening)
    for _, spines, records in stretches:
        for line, fields in records:
            for at, spine in enumerate(spines if fields[0][0] not in "!=" else ()):
                if spine.track in current:
                    interval = changes.get((line, spine.track), current[spine.track])
                    current[spine.track] = interval
                    try:
                        fields[at] = _sounding(fields[at], interval)
                    except InputError as error:
                        raise InputError(error.cause, line) from None
    return ["parts marked *Tr are taken as written, and read at sounding pitch"]


def _marks(
    stretches: list[Stretch],
) -> tuple[dict[Track, Interval], list[Part], dict[tuple[int, Track], Interval]]:
    """The interval down to sounding pitch that each part opens with, the parts, and later changes.

    The marks before a part's first note add up, as `trans` writes them.
    """
    opening: dict[Track, Interval] = {}
    parts: dict[Track, Part] = {}
    changes, started = {}, set()
    for _, spines, records in stretches:
        for line, fields in records:
            for spine, field in zip(spines, fields if fields[0][0] not in "!=" else ()):
                if (track := spine.track).kind != "kern":
                    continue
                steps, semitones = opening.setdefault(track, _UNISON)
                parts[track] = described(parts.get(track, Part()), field)
                if (mark := _MARK.fullmatch(field)) and track in started:
                    changes[line, track] = -int(mark[1]), -int(mark[2])
                elif mark and not spine.parents:
                    opening[track] = steps - int(mark[1]), semitones - int(mark[2])
                elif mark:
                    opening[track] = -int(mark[1]), -int(mark[2])
                elif field[0] not in "*.":
                    started.add(track)
    return opening, list(parts.values()), changes


def _fits(part: Part, interval: Interval) -> bool:
    instrument = instrument_of(part)
    players = (p for p in PLAYERS.values() if instrument and instrument.name in p.name)
    return any(player.transposition == interval for player in players)


@lru_cache(maxsize=4096)
def _sounding(field: str, interval: Interval) -> str:
    def moved(spelling: str) -> str:
        return transposed(*step_alter_octave(spelling), interval)[1]

    if interval == _UNISON:
        return field
    if _MARK.fullmatch(field):
        return f"*ITrd{-interval[0]}c{-interval[1]}"
    if field.startswith("*k["):
        return f"*k[{signature_of(transposed_fifths(fifths_of(field), interval))}]"
    if key := _KEY.fullmatch(field):
        tonic = moved(key[1].lower())
        tonic = tonic[0] + tonic.lstrip(tonic[0])
        return f"*{tonic.lower() if key[1].islower() else tonic.upper()}{key[2]}"
    if field[0] == "*":
        return field
    return _PITCH.sub(lambda pitch: moved(pitch[1] + (pitch[3] or "")), field)
