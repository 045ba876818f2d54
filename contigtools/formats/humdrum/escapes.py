"""Any text as one Humdrum word, with escapes such as \\x20 for a space, and "." for nothing."""

import re

_UNSAFE = re.compile(r"^[*!=]|^\.$|[\s\\|\x00-\x1f\x7f-\x9f\ud800-\udc7f\udd00-\udfff\ufeff]")
_ESCAPE = re.compile(r"\\x([0-9a-f]{2})|\\u(?!d[89a-f])([0-9a-f]{4})")


def escape(text: str) -> str:
    return _UNSAFE.sub(_code, text) or "."


def unescape(word: str) -> str:
    if word == ".":
        return ""
    return _ESCAPE.sub(lambda match: chr(int(match[1] or match[2], 16)), word)


def _code(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xD800 <= code <= 0xDFFF:  # a surrogate that stands for no byte
        return "?"
    return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"
