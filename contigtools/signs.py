"""What the texts of signs and hairpins may be."""

import re

from contigtools.piece import SignKind

HAIRPIN_STOPS = {"<": "[", ">": "]"}
SIGN_TEXTS: dict[SignKind, re.Pattern[str]] = {
    "meter": re.compile(
        r"[1-9][0-9]{0,3}(\+[0-9]{1,4})*/(0{1,3}|[1-9][0-9]{0,3}(%[1-9][0-9]{0,3})?)"
    ),
    "mensuration": re.compile(r"\S*"),
    "key_signature": re.compile(r"([a-g](#{1,2}|-{1,2}|n))*"),
    "key": re.compile(r"[a-gA-G][#-]{0,2}(:[a-z]{3})?"),
    "tempo": re.compile(r"(?=[0-9.]*[1-9])[0-9]{1,9}(\.[0-9]{0,20})?"),
    "tempo_words": re.compile(r".+", re.DOTALL),
    "section": re.compile(r".+"),
    "ending": re.compile(r".*"),
}
