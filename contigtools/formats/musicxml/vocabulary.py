"""MusicXML's names beside kern's, for the reader and the writer."""

GROUPED = "vsep-groups"  # a miscellaneous field: see `Piece.was_grouped`
CONTAINER = "META-INF/container.xml"  # in an archive, it names the score

# A note's type, and its length in 1024th notes.
TYPE_LENGTHS = {
    "maxima": 8192,
    "long": 4096,
    "breve": 2048,
    "whole": 1024,
    "half": 512,
    "quarter": 256,
    "eighth": 128,
    "16th": 64,
    "32nd": 32,
    "64th": 16,
    "128th": 8,
    "256th": 4,
    "512th": 2,
    "1024th": 1,
}

# Children of <notations>, by the element that groups them ("" for none).
MARK_GROUPS = {
    "articulations": {
        "staccato": "'",
        "staccatissimo": "`",
        "tenuto": "~",
        "accent": "^",
        "strong-accent": "^^",
        "spiccato": "s",
        "breath-mark": ",",
    },
    "ornaments": {
        "trill-mark": "T",
        "mordent": "W",
        "inverted-mordent": "M",
        "turn": "S",
        "inverted-turn": "$",
    },
    "technical": {"up-bow": "v", "down-bow": "u", "harmonic": "o"},
    "": {"fermata": ";", "arpeggiate": ":"},
}

ACCIDENTALS = {
    -3: "triple-flat",
    -2: "flat-flat",
    -1: "flat",
    0: "natural",
    1: "sharp",
    2: "double-sharp",
    3: "triple-sharp",
}

BAR_STYLES = {
    "light-light": "||",
    "light-heavy": "|!",
    "heavy-light": "!|",
    "heavy-heavy": "!!",
    "heavy": "!",
    "none": "-",
}

METER_SYMBOLS = {"common": "c", "cut": "c|"}
HAIRPINS = {"crescendo": "<", "diminuendo": ">"}
# By type and size. The type says which way the notes are moved on the page.
OCTAVE_SHIFTS = {
    ("down", "8"): "8va",
    ("up", "8"): "8ba",
    ("down", "15"): "15ma",
    ("up", "15"): "15ba",
}

# Where each reference record stands under the root.
REFERENCE_PATHS = {
    "OPS": "work/work-number",
    "OTL": "work/work-title",
    "OMV": "movement-number",
    "OMD": "movement-title",
    "YEC": "identification/rights",
}
CREATORS = {"composer": "COM", "lyricist": "LYR", "arranger": "LAR"}
