"""Reads MusicXML: partwise or timewise, plain or compressed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.musicxml.document import CHUNK, growing_root, unpack
from contigtools.formats.musicxml.markings import plain
from contigtools.formats.musicxml.part import PartReader
from contigtools.formats.musicxml.players import drums_of, player_of
from contigtools.formats.musicxml.vocabulary import CREATORS, GROUPED, REFERENCE_PATHS
from contigtools.limits import MAX_BARS, MAX_NOTES, MAX_SPINES
from contigtools.music.piece import Piece
from contigtools.music.written.assembly import assemble
from contigtools.music.written.ticks import read_exactly

_MAX_IDLE_BYTES = 8 * 2**20  # in chunks that finish no measure, and so stay in memory


def read(data: bytes, name: str) -> Piece:
    """The piece in a MusicXML file. Each staff is a part."""
    return read_exactly(partial(_fill, unpack(data)), name)


def _fill(data: bytes, piece: Piece) -> None:
    parts: dict[str, PartReader] = {}
    entries: dict[str, Element] = {}
    notes = measures = idle = 0
    for root, whole in growing_root(data):
        taken = list(_take_measures(root, whole))
        idle += 0 if taken else CHUNK
        if idle > _MAX_IDLE_BYTES:
            raise InputError(
                f"over {_MAX_IDLE_BYTES // 2**20} MB of the XML is not ordinary measures"
            )
        if taken and not parts:
            entries = {entry.get("id", ""): entry for entry in root.findall("part-list/score-part")}
        for identifier, measure, element in taken:
            number = measure.get("number", "")
            if identifier not in parts:
                entry = entries.get(identifier, Element("score-part"))
                parts[identifier] = PartReader(player_of(entry), drums_of(entry), piece)
            part = parts[identifier]
            try:
                part.read(element, measure)
            except InputError as error:
                place = f"part {identifier[:20]!r}, measure {number[:20]!r}"
                raise InputError(f"{place}: {error.cause}") from None
            notes += len(part.bars[-1].heads)
            measures += 1
            if (
                max(notes, measures) > MAX_NOTES
                or len(part.bars) > MAX_BARS
                or len(parts) > MAX_SPINES
            ):
                raise InputError(
                    f"more than {MAX_NOTES:,} notes, {MAX_BARS:,} bars or {MAX_SPINES} parts"
                )
    if not parts:
        raise InputError("the score has no measures")
    piece.references = _references(root)
    piece.was_grouped = root.find(f"identification/*/*[@name='{GROUPED}']") is not None
    assemble(piece, [parts[key].finish() for key in entries | parts if key in parts])


def _take_measures(root: Element, whole: bool) -> Iterator[tuple[str, Element, Element]]:
    """Remove the finished measures from a growing tree: part id, <measure> and content."""
    if root.tag not in ("score-partwise", "score-timewise"):
        raise InputError(f"not a MusicXML score: its root element is {root.tag[:60]!r}")
    partwise = root.tag == "score-partwise"
    for outer in root.findall("part" if partwise else "measure"):
        finished = whole or outer is not root[-1]
        taken = outer[:] if finished else outer[:-1]
        del outer[: len(taken)]
        if finished:
            root.remove(outer)
        for inner in taken:
            part, measure = (outer, inner) if partwise else (inner, outer)
            yield part.get("id", ""), measure, inner


def _references(root: Element) -> list[tuple[str, str]]:
    found = [
        (CREATORS[role], creator.text)
        for creator in root.findall("identification/creator")
        if (role := creator.get("type", "")) in CREATORS
    ]
    found += [
        (key, item.text) for key, path in REFERENCE_PATHS.items() for item in root.findall(path)
    ]
    if not plain(root.findtext(REFERENCE_PATHS["OTL"])):  # many programs put the title here
        found = [("OTL" if key == "OMD" else key, text) for key, text in found]
    for role, key in (*CREATORS.items(), ("title", "OTL")):  # some have these only on the page
        if not any(plain(text) for known, text in found if known == key):
            credits = root.findall(f"credit[credit-type='{role}']/credit-words")
            found.append((key, " ".join(item.text or "" for item in credits)))
    found += [
        (key, item.text)
        for item in root.findall("identification/miscellaneous/miscellaneous-field")
        if re.fullmatch(r"[A-Z]{3}[\w@-]*", key := item.get("name", ""))
    ]
    return [(key, plain(text)) for key, text in found if plain(text)]
