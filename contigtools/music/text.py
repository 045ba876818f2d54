"""Users' text made safe to show."""

import re
from collections.abc import Iterable


def printable(text: str) -> str:
    """One line that cannot steer a terminal: control characters and stray bytes become `?`."""
    if text.isprintable():
        return text
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "?", text.replace("\t", " "))


def decoding_notices(texts: Iterable[str]) -> list[str]:
    """What to tell the user if decoding had to replace some bytes of these texts."""
    damaged = any("\ufffd" in text for text in texts)
    return ["some text is not UTF-8; convert the file with iconv to keep it"] * damaged
