"""Titles and people, from the header or else from the head of the first page."""

from xml.etree.ElementTree import Element

from contigtools.formats.mei.tree import text_of
from contigtools.formats.musicxml.vocabulary import CREATORS

_TITLES = ("titleStmt/title/titlePart[@type='main']", "titleStmt/title", "work/title")


def references_of(root: Element) -> list[tuple[str, str]]:
    places = {
        key: [f"titleStmt/{role}", f"titleStmt//*[@role='{role}']", f"work/{role}"]
        for role, key in CREATORS.items()
    }
    places["COM"] += ["titleStmt//*[@role='creator']", "pgHead//*[@type='composer']"]
    places["OTL"] = [*_TITLES, "pgHead//title", "pgHead//*[@type='title']"]
    heads = Element("heads")
    for tag in ("fileDesc", "workList", "workDesc", "scoreDef"):
        heads.extend(next(root.iter(tag), Element(tag))[:])
    references = []
    for key, paths in places.items():
        found = (item for path in paths for item in heads.iterfind(path))
        texts = (text_of(item, ("titlePart", "annot")) for item in found)
        if text := next(filter(None, texts), ""):
            references.append((key, text))
    return references
