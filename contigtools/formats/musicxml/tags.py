"""The XML for single things: a text, a pitch, a note value, marks, a barline."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from contigtools.formats.musicxml.vocabulary import BAR_STYLES, MARK_GROUPS, TYPE_LENGTHS
from contigtools.music.pitch import step_alter_octave
from contigtools.music.rhythm import Ratio, drawn_value
from contigtools.music.text import without_controls

_NOT_XML = re.compile("[\ufffe\uffff]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
_TYPES = dict(enumerate(TYPE_LENGTHS, -3))
_STYLE_NAMES = {style: name for name, style in BAR_STYLES.items()}
# One marking in a head's marks. The first kind only says how to draw the note or another marking.
_MARK = re.compile(
    r"([nXxyiqQpPN?])|@+\d+@+|s?[S$][Ss]{0,2}R?|[Tt]+R?|[Mm]+R?|[Ww]+R?|\^\^|''|;+|::|."
)
_ELEMENTS = {
    mark: (group, f"<{name}/>")
    for group, marks in MARK_GROUPS.items()
    for name, mark in marks.items()
} | {"z": ("dynamics", "<sfz/>"), "''": ("articulations", "<staccatissimo/>")}
_SYLLABICS = {(False, False): "single", (False, True): "begin", (True, True): "middle"}
_DYNAMICS = re.compile(r"p{1,6}|f{1,6}|mp|mf|sf|sfp|sfpp|fp|rf|rfz|sfz|sffz|fz|n|pf|sfzp")


class Value(NamedTuple):
    """A rhythm as MusicXML shows it."""

    shape: str  # <type> and <dot>
    modification: str
    tuplet: Ratio


def tag(element: str, text: str, /, **attributes: str) -> str:
    """An element whose text and attributes come from the user."""

    def escaped(raw: str) -> str:
        return _NOT_XML.sub("?", without_controls(raw)).translate(_ESCAPES)

    listed = "".join(f' {name}="{escaped(value)}"' for name, value in attributes.items())
    return f"<{element}{listed}>{escaped(text)}</{element}>"


@lru_cache(maxsize=1024)
def pitch(spelling: str) -> str:
    step, alter, octave = step_alter_octave(spelling)
    altered = f"<alter>{alter}</alter>" if alter else ""
    return f"<pitch><step>{step}</step>{altered}<octave>{octave}</octave></pitch>"


@lru_cache(maxsize=1024)
def value(rhythm: str) -> Value:
    halvings, dots, (actual, normal) = drawn_value(rhythm or "8")
    if halvings not in _TYPES:
        return Value("", "", (1, 1))
    shape = f"<type>{_TYPES[halvings]}</type>" + "<dot/>" * dots
    return Value(shape, modification(actual, normal) * (actual != normal), (actual, normal))


def modification(actual: int, normal: int) -> str:
    return (
        f"<time-modification><actual-notes>{actual}</actual-notes>"
        f"<normal-notes>{normal}</normal-notes></time-modification>"
    )


@lru_cache(maxsize=4096)
def marks(signifiers: str, rhythm: str) -> tuple[str, int]:
    """The children of <notations> for kern marks, and how many marks have none."""
    groups: dict[str, str] = {}
    lost = 0
    for match in _MARK.finditer(signifiers):
        mark = match[0]
        if strokes := _tremolo_strokes(mark, rhythm):
            groups["ornaments"] = groups.get("ornaments", "") + f"<tremolo>{strokes}</tremolo>"
            continue
        if mark not in _ELEMENTS:
            mark = mark.removeprefix("s")[0]
            mark = mark.upper() if mark in "tmw" else mark
        if mark in _ELEMENTS:
            group, element = _ELEMENTS[mark]
            groups[group] = (
                groups.get(group, "") + element + " "
            )  # MuseScore 3 needs it after mordents
        elif not match[1]:
            lost += 1
    xml = "".join(
        f"<{group}>{inner}</{group}>" if group else inner for group, inner in groups.items()
    )
    return xml, lost


def _tremolo_strokes(mark: str, rhythm: str) -> int:
    """For a tremolo on one note, such as "@16@"; else 0."""
    if not re.fullmatch(r"@[1-9][0-9]{0,5}@", mark):
        return 0
    strokes = drawn_value(mark[1:-1])[0] - max(drawn_value(rhythm or "8")[0], 2)
    return strokes if 0 < strokes <= 8 else 0


def lyrics(syllables: tuple[str, ...]) -> str:
    return "".join(
        f'<lyric number="{verse}">'
        f"<syllabic>{_SYLLABICS.get((text.startswith('-'), text.endswith('-')), 'end')}</syllabic>"
        f"{tag('text', text.removeprefix('-').removesuffix('-').removesuffix('_'))}"
        f"{'<extend/>' * text.endswith('_')}</lyric>"
        for verse, text in enumerate(syllables, 1)
        if text.strip("-_")
    )


def dynamics(text: str) -> str:
    sign = f"<{text}/>" if _DYNAMICS.fullmatch(text) else tag("other-dynamics", text)
    return f"<dynamics>{sign}</dynamics>"


def left_barline(style: str, ending: str) -> str:
    """What a kern barline, and the start of a numbered ending, put before a measure."""
    repeats = style.rstrip(";").endswith(":")
    inner = "<bar-style>heavy-light</bar-style>" * repeats + _ending(ending, "start")
    inner += '<repeat direction="forward"/>' * repeats
    return inner and f'<barline location="left">{inner}</barline>'


def right_barline(style: str, ending: str) -> str:
    """What a kern barline, and the end of a numbered ending, put after a measure."""
    repeats = style.lstrip("=").startswith(":")
    name = (
        "light-heavy" if repeats or style.startswith("=") else _STYLE_NAMES.get(style.rstrip(";"))
    )
    inner = f"<bar-style>{name or 'regular'}</bar-style>" if name or ending or ";" in style else ""
    inner += "<fermata/>" * (";" in style) + _ending(ending, "stop" if repeats else "discontinue")
    inner += '<repeat direction="backward"/>' * repeats
    return inner and f'<barline location="right">{inner}</barline>'


def _ending(label: str, kind: str) -> str:
    numbers = ", ".join(re.findall("[1-9][0-9]*", label))
    return label and f'<ending number="{numbers}" type="{kind}"/>'
