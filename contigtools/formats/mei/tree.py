"""An MEI document reduced to one reading, with its copies written out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from contigtools.errors import InputError
from contigtools.formats.musicxml.document import parse
from contigtools.formats.musicxml.markings import plain
from contigtools.limits import MAX_NOTES

ID = "{http://www.w3.org/XML/1998/namespace}id"
MAX_MEI_BYTES = 32 * 2**20

_ALTERNATIVES = {"app", "rdgGrp", "choice", "ossia"}
_PREFERRED = {"lem", "corr", "reg", "expan"}
_WRAPPERS = {
    *_PREFERRED,
    *("rdg", "sic", "orig", "abbr", "subst", "add", "supplied", "unclear", "damage", "restore"),
}
_EDITORIAL = {"del", "oStaff", "oLayer", *_ALTERNATIVES, *_WRAPPERS}
_SHARED = {"staff", "layer", "beam", "tuplet", "chord", "note", "rest", "syl"}  # by @sameas


def load(data: bytes, left_out: Counter[str]) -> Element:
    """The root, with no namespaces in its tags."""
    if len(data) > MAX_MEI_BYTES:
        raise InputError(f"an MEI file may have at most {MAX_MEI_BYTES // 2**20} MB")
    root = parse(data)
    names: dict[str, str] = {}
    copies = []
    for element in root.iter():
        tag = element.tag
        element.tag = names.get(tag) or names.setdefault(tag, tag.rpartition("}")[2])
        if element.get("copyof") or element.get("sameas"):
            copies.append(element)
    if copies:
        copier = _Copier(root)
        for element in copies:
            copier.fill(element)
    if not _EDITORIAL.isdisjoint(names.values()):
        _choose_readings(root, left_out)
    return root


def target(reference: str | None) -> str:
    """The id that a reference such as "#n1" names."""
    return (reference or "").strip().removeprefix("#")


def text_of(element: Element, skipped: tuple[str, ...] = ("annot",)) -> str:
    """An element's text on one line."""

    def pieces(item: Element) -> Iterator[str]:
        yield " " if item.tag == "lb" else item.text or ""
        for child in item:
            if child.tag not in skipped:
                yield from pieces(child)
            yield child.tail or ""

    return plain("".join(pieces(element)))


def _choose_readings(parent: Element, left_out: Counter[str]) -> None:
    if any(child.tag in _EDITORIAL for child in parent):
        children, parent[:] = parent[:], []
        _append_chosen(parent, children, left_out)
    for child in parent:
        if len(child):
            _choose_readings(child, left_out)


def _append_chosen(parent: Element, children: list[Element], left_out: Counter[str]) -> None:
    for child in children:
        if child.tag == parent.tag == "note":  # a reading of the note that it is in
            parent.attrib = child.attrib | parent.attrib
            parent.extend(child[:])
            continue
        if child.tag not in _EDITORIAL:
            parent.append(child)
            continue
        kept = _reading(child)
        lost = "ossia notes" if child.tag in ("ossia", "oStaff", "oLayer") else "variant notes"
        for other in set(child).difference(kept):
            left_out[lost] += sum(1 for _ in other.iter("note"))
        if child.tag in _WRAPPERS:
            _append_text(parent, child.text)
        _append_chosen(parent, kept, left_out)
        _append_text(parent, child.tail)


def _append_text(parent: Element, text: str | None) -> None:
    if text and not text.isspace():
        holder = Element("seg")
        holder.text = text
        parent.append(holder)


def _reading(element: Element) -> list[Element]:
    """The children that stand for an editorial element: the editor's choice, or else the first."""
    children = [child for child in element if child.tag != "annot"]
    if element.tag == "ossia":
        regular = [child for child in children if child.tag in ("staff", "layer")]
        return [child for child in regular if child.get("n")][:1] or regular[:1]
    if element.tag in _ALTERNATIVES:
        return [child for child in children if child.tag in _PREFERRED][:1] or children[:1]
    if element.tag == "restore":
        for deletion in element.findall("del"):
            deletion.tag = "add"
    return children if element.tag in _WRAPPERS else []


class _Copier:
    """Fills in copies. Copies of copies can grow without bound, so they are counted."""

    def __init__(self, root: Element) -> None:
        self._by_id = {element.get(ID): element for element in root.iter()}
        self._filling: set[Element] = set()
        self._count = 0

    def fill(self, element: Element) -> None:
        """Give an element what it lacks of the one that it is a copy of, or the same as."""
        name = target(element.attrib.pop("copyof", ""))
        if name and name not in self._by_id:
            raise InputError(f"copyof={name[:40]!r} names nothing in this file")
        same = target(element.attrib.pop("sameas", ""))
        source = self._by_id.get(name or same)
        if source is None or not (name or (source.tag == element.tag and source.tag in _SHARED)):
            return
        self._filling.add(element)
        inside = list(source.iter())
        self._count += len(inside)
        if self._count > MAX_NOTES:
            raise InputError(f"copies make more than {MAX_NOTES:,} elements")
        if self._filling.isdisjoint(inside):
            for each in inside:
                self.fill(each)
            self._copy(source, element)
        elif name:
            raise InputError(f"copyof={name[:40]!r} is a copy of itself")
        self._filling.remove(element)

    def _copy(self, source: Element, element: Element) -> None:
        inherited = {key: value for key, value in source.items() if key != ID}
        element.attrib = inherited | element.attrib
        if len(element) or plain(element.text):
            return
        inside = [each.get(ID) for each in source.iter()]
        self._count += len(inside)
        renamed = {f"#{name}": f"#{self._count}/{at}" for at, name in enumerate(inside) if name}
        element.text = source.text
        element.extend([_clone(child, renamed) for child in source])


def _clone(element: Element, renamed: dict[str, str]) -> Element:
    """A deep copy with new ids, to which its own references lead."""
    copy = Element(element.tag, element.attrib)
    copy.text, copy.tail = element.text, element.tail
    for key, value in element.items():
        if key == ID:
            copy.set(ID, target(renamed.get(f"#{value}")))
        elif key in ("startid", "endid", "plist"):
            copy.set(key, " ".join(renamed.get(name, name) for name in value.split()))
    copy.extend([_clone(child, renamed) for child in element])
    return copy
