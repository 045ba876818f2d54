"""What the names in a header mean: our own, and those that other programs give times and pitch."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from contigtools.formats.tsv.cells import REQUIRED

STANDARD = ("piece", *REQUIRED, "beat", "part", "contig", "voice", "confidence")
KNOWN = (*STANDARD, "seconds", "pin", "used_staves", "hand", "instrument", "voice_group", "layer")
SOURCE_VOICE = "source_voice"  # a note array's `voice`, which makes way for ours

_ROLES = {
    **dict.fromkeys(("onset", "start", "begin"), "onset"),
    **dict.fromkeys(("duration", "dur"), "duration"),
    **dict.fromkeys(("offset", "end"), "end"),
}
# The most exact comes first. "" is a name that states no unit.
_UNITS = {
    "div": "div",
    **dict.fromkeys(("quarter", "quarters", "qb"), "quarters"),
    **dict.fromkeys(("s", "sec", "secs", "seconds"), "seconds"),
    **dict.fromkeys(("ms", "msec", "milliseconds"), "ms"),
    "": "",
    **dict.fromkeys(("beat", "beats"), "quarters"),
}
_TIME = re.compile(rf"(?:note_?)?({'|'.join(_ROLES)})(?:_?time)?(?:_in)?(?:_([a-z]+))?")
_PITCHES = ("pitch", "midipitch", "pitchmidi", "midinote", "notenumber", "midi", "note")


class Roles(NamedTuple):
    """The columns that hold the notes. A name is empty if there is no such column."""

    onset: str
    length: str
    pitch: str
    unit: str = ""  # as the names state it: "div", "quarters", "seconds" or "ms"
    length_is_end: bool = False
    is_dcml: bool = False

    @property
    def missing(self) -> list[str]:
        return [role for role, name in zip(REQUIRED, self) if not name]


def column_name(name: str) -> str:
    name = name.strip()
    return name.lower() if name.lower() in KNOWN else name


def plain_name(name: str) -> str:
    """ "Onset (sec)" is "onset_sec"."""
    return "_".join(re.findall(r"[^\W_]+", name.lower())) or name


def roles_of(header: Iterable[str]) -> Roles:
    names = {name.lower(): name for name in header}
    if names.keys() >= set(REQUIRED):
        return Roles(names["onset"], names["duration"], names["pitch"])
    names = {plain_name(key): name for key, name in names.items()}
    if "midi" in names and not names.keys().isdisjoint(("quarterbeats", "duration_qb", "mc")):
        return _dcml_roles(names)
    joined = {key.replace("_", ""): name for key, name in names.items()}
    pitch = next((joined[key] for key in _PITCHES if key in joined), "")
    times: dict[tuple[str, str], str] = {}
    for key, name in names.items():
        if time := _TIME.fullmatch(key):
            times.setdefault((_ROLES[time[1]], time[2] or ""), name)
    units = [unit for unit in _UNITS if unit != "div" or {"onset_div", "divs_pq"} <= set(names)]
    onsets = [unit for unit in units if ("onset", unit) in times]
    for unit in onsets:
        for role in "duration", "end":
            if (role, unit) in times:
                onset, length = times["onset", unit], times[role, unit]
                return Roles(onset, length, pitch, _UNITS[unit], role == "end")
    if onsets:
        return Roles(times["onset", onsets[0]], "", pitch)
    return Roles("", times.get(("duration", ""), ""), pitch)


def _dcml_roles(names: dict[str, str]) -> Roles:
    onsets = "quarterbeats_playthrough", "quarterbeats_all_endings", "quarterbeats", "mc_onset"
    onset = next((names[key] for key in onsets if key in names), "")
    length = names.get("duration_qb", names.get("duration", ""))
    return Roles(onset, length, names["midi"], "quarters", is_dcml=True)
