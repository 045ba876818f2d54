"""The columns that TSV gives a meaning."""

from contigtools.formats.tsv.cells import REQUIRED

STANDARD = ("piece", *REQUIRED, "beat", "part", "contig", "voice", "confidence")
KNOWN = (*STANDARD, "seconds", "pin", "used_staves", "hand", "instrument", "voice_group")


def column_name(name: str) -> str:
    name = name.strip()
    return name.lower() if name.lower() in KNOWN else name
