"""Humdrum syntax that kern and the table share."""

from contigtools.music.text import decoded, harmless

ORNAMENTS = "TtMmWw"  # after one of these, R is a closing turn; alone it marks an unpitched note


def lines_of(data: bytes) -> list[str]:
    return decoded(b"\n".join(data.splitlines())).removeprefix("\ufeff").split("\n")


def one_line(text: str) -> str:
    """Text that cannot end its field or record, or control a terminal."""
    return harmless(" ".join(text.splitlines())).strip()


def reference_record(key: str, value: str) -> str:
    return one_line(f"!!!{key.lstrip('!')}: {value}").rstrip()


def parse_reference(line: str) -> tuple[str, str] | None:
    """The key and value of a reference record; None for any other line."""
    key, colon, value = line[3:].partition(":")
    if line.startswith("!!!") and colon and key and not key.startswith("!"):
        return key, value.strip()
    return None
