"""Verovio as a filter, for `engraving` to run: MusicXML in, one endless system of SVG out.

The arguments are the first and last measure to draw, counted from 1.
"""

import sys

import verovio

OPTIONS = {
    "inputFrom": "musicxml",
    "breaks": "none",
    "header": "none",
    "footer": "none",
    "expandNever": True,
    "mnumInterval": 1,
    "scale": 40,
    "spacingStaff": 9,
    "spacingLinear": 0.27,
    "pageMarginTop": 20,
    "pageMarginBottom": 10,
    "pageMarginLeft": 80,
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
    sys.stdout.buffer.write(toolkit.renderToSVG(1).encode())
