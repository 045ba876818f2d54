"""Writes MusicXML 4.0, a part a voice or a grand staff."""

from __future__ import annotations

from io import BytesIO

from contigtools.formats import Output
from contigtools.formats.musicxml.staff_writer import StaffWriter
from contigtools.formats.musicxml.tags import tag
from contigtools.formats.musicxml.title_page import title_page
from contigtools.formats.musicxml.vocabulary import CONTAINER, CREATORS, GROUPED, REFERENCE_PATHS
from contigtools.music.drums import drum_of
from contigtools.music.instruments import PROGRAM_NAMES, SINGER
from contigtools.music.piece import Part
from contigtools.music.text import as_unicode, encoding_notices
from contigtools.notation.layout import Layout, Staff

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN"'
    ' "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
_ROLES = {key: role for role, key in CREATORS.items()}


def write(layout: Layout, *, compressed: bool = False, ids: bool = False) -> Output:
    """The score; as an .mxl archive if `compressed`.

    With `ids`, head `k` of the piece's note `i` has the id "n{i}-{k}".
    """
    score, writer = layout.score, StaffWriter(layout, ids)
    entries, parts = [], []
    for number, staves in enumerate(layout.instruments, 1):
        entries.append(
            _drum_part(number, staves)
            if staves[0].has_drums
            else _score_part(number, staves[0].part)
        )
        parts += [f'<part id="P{number}">', *writer.lines(staves, f"P{number}"), "</part>"]
    if len(entries) > 1:
        is_choir = all(staff.part.program == SINGER.program for staff in layout.staves)
        barlines = "<group-barline>no</group-barline>" * is_choir  # they would cross the words
        symbol = "<group-symbol>bracket</group-symbol>"
        entries.insert(0, f'<part-group type="start">{symbol}{barlines}</part-group>')
        entries.append('<part-group type="stop"/>')
    lines = [_DECLARATION + _DOCTYPE + '<score-partwise version="4.0">', *_header(layout)]
    if layout.is_part or layout.separation.players:
        lines += title_page(score, layout.staves[0].part.name * layout.is_part)
    lines += ["<part-list>", *entries, "</part-list>", *parts, "</score-partwise>\n"]
    text = "\n".join(lines)
    data, report = as_unicode(text).encode(), layout.report.plus(None, *encoding_notices(text))
    return Output(archive(data) if compressed else data, report.plus(writer.left_out))


def _score_part(number: int, part: Part) -> str:
    """Without an instrument, programs would choose one by the name: a choir for "Voice 1"."""
    instrument = part.instrument or PROGRAM_NAMES[part.program or 0]
    sound = "" if part.program is None else f"<midi-program>{part.program + 1}</midi-program>"
    return (
        f'<score-part id="P{number}">{tag("part-name", part.name)}'
        f'<score-instrument id="I{number}">{tag("instrument-name", instrument)}</score-instrument>'
        + (sound and f'<midi-instrument id="I{number}">{sound}</midi-instrument>')
        + "</score-part>"
    )


def _drum_part(number: int, staves: list[Staff]) -> str:
    layers = (layer for staff in staves for layers in staff.measures for layer in layers)
    heads = (head for layer in layers for chord in layer for head in chord.heads)
    names = sounds = ""
    for key in sorted({head.note.drum or 0 for head in heads}):
        name, own = tag("instrument-name", drum_of(key).name), f'id="P{number}-{key}"'
        names += f"<score-instrument {own}>{name}</score-instrument>"
        sounds += (
            f"<midi-instrument {own}><midi-channel>10</midi-channel>"
            f"<midi-unpitched>{key + 1}</midi-unpitched></midi-instrument>"
        )
    title = tag("part-name", staves[0].part.name)
    return f'<score-part id="P{number}">{title}{names}{sounds}</score-part>'


def _header(layout: Layout) -> list[str]:
    """Reference records with no element of their own go in as miscellaneous fields."""
    placed: dict[str, str] = {}
    piece, groups, creators = layout.score, layout.separation.groups, []
    fields = [tag("miscellaneous-field", str(len(groups)), name=GROUPED)] * bool(groups)
    for key, text in piece.references:
        if key in REFERENCE_PATHS and key not in placed:
            placed[key] = tag(REFERENCE_PATHS[key].rpartition("/")[2], text)
        elif key in _ROLES:
            creators.append(tag("creator", text, type=_ROLES[key]))
        else:
            fields.append(tag("miscellaneous-field", text, name=key))
    if any(
        sign.kind == "tempo_words" and placed.get("OMD") == tag("movement-title", sign.text)
        for sign in piece.signs
    ):
        del placed["OMD"]  # in kern it is often the tempo, which the first bar shows
    return [
        f"<work>{placed.get('OPS', '')}{placed.get('OTL', '')}</work>",
        placed.get("OMV", "") + placed.get("OMD", "") + "<identification>",
        *creators,
        placed.get("YEC", "") + "<encoding><software>contigtools</software></encoding>",
        "<miscellaneous>",
        *fields,
        "</miscellaneous></identification>",
    ]


def archive(score: bytes) -> bytes:
    """The .mxl file of a score."""
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    container = (
        '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'
    )
    buffer = BytesIO()
    with ZipFile(buffer, "w") as zipped:  # a ZipInfo has a fixed date, so the bytes repeat
        zipped.writestr(ZipInfo("mimetype"), "application/vnd.recordare.musicxml")
        zipped.writestr(ZipInfo(CONTAINER), _DECLARATION + container, ZIP_DEFLATED)
        zipped.writestr(ZipInfo("score.musicxml"), score, ZIP_DEFLATED)
    return buffer.getvalue()
