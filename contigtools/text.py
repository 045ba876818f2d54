"""Users' text made safe to show."""

import re


def printable(text: str) -> str:
    """One line that cannot steer a terminal: control characters and stray bytes become `?`."""
    if text.isprintable():
        return text
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "?", text.replace("\t", " "))
