"""Puts voices on staves, and staves in instruments, as %%score says."""

from __future__ import annotations

import re

from contigtools.formats.abc.events import Score, Voice
from contigtools.music.piece import Part


def arranged(score: Score, voices: list[Voice]) -> list[tuple[Part, list[Voice]]]:
    """Each staff from the top, with its voices."""
    channels = {voice: number for number, voice in enumerate(score.voices.values(), 1)}
    found: list[tuple[Part, list[Voice]]] = []
    for instrument in filter(None, _instruments(score, voices)):
        names = dict.fromkeys(voice.name for staff in instrument for voice in staff if voice.name)
        first = instrument[0][0]
        program = first.program
        if program is None:
            program = score.programs.get(first.channel or channels[first])
        if program == 0 and len(instrument) == 1:  # any staff is played on a piano by default
            program = None
        for number, staff in enumerate(instrument, 1):
            shift = staff[0].transposition
            if shift[1] % 12 == 0:  # this only saves typing commas
                shift = 0, 0
            found.append((Part(", ".join(names), "", program, number, shift), staff))
    return found


def _instruments(score: Score, voices: list[Voice]) -> list[list[list[Voice]]]:
    """The %%score with most staves decides first. A voice that none names comes last."""
    instruments: list[list[list[Voice]]] = []
    homes: dict[Voice, list[Voice]] = {}
    layouts = map(_parse, dict.fromkeys(score.layouts))
    for layout in sorted(layouts, key=lambda layout: -sum(map(len, layout))):
        for written in layout:
            instruments.append([])
            for names in written:
                mates = [score.voices[name] for name in names if score.voices.get(name) in voices]
                staff = next((homes[voice] for voice in mates if voice in homes), [])
                if mates and not staff:
                    instruments[-1].append(staff)
                for voice in mates:
                    if voice not in homes:
                        staff.append(voice)
                        homes[voice] = staff
    for number, voice in enumerate(voices):
        if voice not in homes:
            homes[voice] = homes[voices[number - 1]] if voice.merges and number else []
            if not homes[voice]:
                instruments.append([homes[voice]])
            homes[voice].append(voice)
    return instruments


def _parse(layout: str) -> list[list[list[str]]]:
    """ "S {(A B) C}" is [[[S]], [[A, B], [C]]]. A floating voice, *M, joins the staff above."""
    instruments: list[list[list[str]]] = []
    braced = shared = False
    for word in re.findall(r"[{}()]|\*?[^\s{}()\[\]|*]+", layout):
        if word in ("}", ")"):
            braced, shared = braced and word == ")", False
            continue
        if word == "{" or not (braced or shared):
            instruments.append([])
        staves = instruments[-1]
        if word == "{":
            braced, shared = True, False
            continue
        if not staves or not (shared or word.startswith("*")):
            staves.append([])
        if word == "(":
            shared = True
        else:
            staves[-1].append(word.removeprefix("*"))
    return instruments
