"""Verovio as a filter, for `engraving` to run: MusicXML in, a JSON list of SVG pages out.

Each page is one long system. The arguments, if any, are the first and last measure, from 1.
"""

import json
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

if __name__ == "__main__":
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions(OPTIONS)
    if len(sys.argv) > 1:
        toolkit.select({"measureRange": "-".join(sys.argv[1:])})
    if not toolkit.loadData(sys.stdin.buffer.read().decode()):
        sys.exit("it could not read the score")
    json.dump([toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())], sys.stdout)
