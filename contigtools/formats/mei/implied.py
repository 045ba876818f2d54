"""Writes out what an MEI file leaves implied, since converter21 reads only explicit notes."""

from __future__ import annotations

import re
from copy import deepcopy
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.music.keys import alterations, signature_of

MEI = "{http://www.music-encoding.org/ns/mei}"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MOST_COPIES = 500_000  # elements
_PARTIAL_REPEATS = ("beatRpt", "halfmRpt", "mRpt2", "multiRpt")


def spell_out(root: Element) -> None:
    """Replace copies, bar repeats and rests of several bars, and add sounding accidentals."""
    for name in _PARTIAL_REPEATS:
        if root.find(f".//{MEI}{name}") is not None:
            raise InputError(f"<{name}> is not read: write the repeated notes out")
    copier = _Copier()
    _resolve_copies(root, copier)
    _repeat_bars(root, copier)
    _expand_rests(root, copier)
    if root.find(".//*[@accid.ges]") is None:
        _imply_accidentals(root)


class _Copier:
    """Copies of copies can grow without bound, so they are counted."""

    def __init__(self) -> None:
        self._count = 0

    def copy(self, element: Element) -> Element:
        copied = deepcopy(element)
        for each in copied.iter():
            each.attrib.pop(_ID, None)
            self._count += 1
        if self._count > _MOST_COPIES:
            raise InputError(f"copies and repeats make more than {_MOST_COPIES:,} elements")
        return copied


def _resolve_copies(root: Element, copier: _Copier) -> None:
    by_id = {f"#{each.get(_ID)}": each for each in root.iter()}
    for element in root.findall(".//*[@copyof]"):
        name = element.attrib["copyof"]
        if name not in by_id or by_id[name].get("copyof") or by_id[name].findall(".//*[@copyof]"):
            raise InputError(f"copyof={name[:40]!r} names nothing that is written out by then")
        del element.attrib["copyof"]
        copied = copier.copy(by_id[name])
        element.attrib = copied.attrib | element.attrib
        element[:] = element[:] or copied[:]


def _repeat_bars(root: Element, copier: _Copier) -> None:
    latest: dict[tuple[str | None, str], Element] = {}
    for staff in root.findall(f".//{MEI}staff"):
        for number, layer in enumerate(staff.findall(f"{MEI}layer"), 1):
            place = staff.get("n"), layer.get("n", str(number))
            if layer.find(f"{MEI}mRpt") is not None:
                if place not in latest:
                    raise InputError("<mRpt> has no bar before it to repeat")
                layer[:] = copier.copy(latest[place])[:]
            latest[place] = layer


def _expand_rests(root: Element, copier: _Copier) -> None:
    for section in root.findall(f".//{MEI}measure/.."):
        children = []
        for child in section:
            children.append(child)
            rests = child.findall(f"{MEI}staff/{MEI}layer/{MEI}multiRest")
            counts = [rest.attrib.pop("num", "1") for rest in rests]
            for rest in rests:
                rest.tag = f"{MEI}mRest"
            if counts and not re.fullmatch("[0-9]{1,9}", counts[0]):
                raise InputError(f"<multiRest> needs a number of bars, not {counts[0][:20]!r}")
            for _ in range(int(counts[0]) - 1 if counts else 0):
                children.append(Element(child.tag))
                children[-1].extend(map(copier.copy, child.findall(f"{MEI}staff")))
                if "right" in child.attrib:
                    children[-1].set("right", child.attrib.pop("right"))
                child = children[-1]
        section[:] = children


def _imply_accidentals(root: Element) -> None:
    """A file that never says how a note sounds means what it prints: the key, then the bar."""
    tied = {tie.get("endid") for tie in root.iter(f"{MEI}tie")}
    keys: dict[str | None, dict[str, int]] = {None: {}}  # by staff; None for all
    latest: dict[tuple[str | None, ...], str] = {}
    in_bar: dict[tuple[str | None, ...], str] = {}
    staff = None
    for element in root.iter():
        name = element.tag.removeprefix(MEI)
        if name in ("scoreDef", "staffDef", "staff"):
            staff = None if name == "scoreDef" else element.get("n")
        elif name == "measure":
            in_bar = {}
        stated = element.get("keysig") or element.get("key.sig") or element.get("sig", "")
        if key := re.fullmatch("([0-7])([sf]?)", stated):
            keys = keys if staff else {}
            keys[staff] = alterations(signature_of(int(key[1]) * (-1 if key[2] == "f" else 1)))
        if name == "note":
            step = element.get("pname", "")
            place = staff, step, element.get("oct")
            if printed := next(filter(None, (each.get("accid") for each in element.iter())), ""):
                latest[place] = in_bar[place] = printed
                continue
            if not (element.get("tie") in ("m", "t") or f"#{element.get(_ID)}" in tied):
                alter = keys.get(staff, keys[None]).get(step.upper(), 0)
                latest[place] = in_bar.get(place) or {1: "s", -1: "f", 0: "n"}[alter]
            if latest.get(place, "n") != "n":
                element.set("accid.ges", latest[place].replace("x", "ss"))
