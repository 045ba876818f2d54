"""Verovio as a filter, for `engraving` to run: MusicXML in, a JSON list of SVG pages out.

Each page is one long system. The arguments, if any, are the first and last measure, from 1.
"""

import json
import re
import sys

import verovio

OPTIONS = {
    "inputFrom": "musicxml",
    "pageWidth": 20_000,  # one endless system would take quadratic time
    "pageHeight": 60_000,
    "systemMaxPerPage": 1,
    "adjustPageWidth": True,
    "adjustPageHeight": True,
    "noJustification": True,
    "condense": "none",
    "header": "none",
    "footer": "none",
    "expandNever": True,
    "mnumInterval": 1,
    "scale": 40,
    "spacingStaff": 9,
    "spacingLinear": 0.27,
    "pageMarginTop": 20,
    "pageMarginBottom": 10,
    "pageMarginLeft": 40,
    "pageMarginRight": 20,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "svgViewBox": True,
    "xmlIdSeed": 1,
}
BARS_A_PAGE = 32


def with_breaks(musicxml: str) -> str:
    """Verovio would lay the score out twice to find its own."""
    first_part, end, others = musicxml.partition("</part>")
    pieces = re.split("(<measure [^>]*>)", first_part)
    for at in range(2 * BARS_A_PAGE + 1, len(pieces), 2 * BARS_A_PAGE):
        pieces[at] += '<print new-page="yes"/>'
    return "".join(pieces) + end + others


if __name__ == "__main__":
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(OPTIONS)
    score = sys.stdin.buffer.read().decode()
    if len(sys.argv) > 1:  # a selection loses bars under encoded breaks
        toolkit.select({"measureRange": "-".join(sys.argv[1:])})
    else:
        toolkit.setOptions({"breaks": "encoded"})
        score = with_breaks(score)
    if not toolkit.loadData(score):
        sys.exit("it could not read the score")
    json.dump([toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())], sys.stdout)
