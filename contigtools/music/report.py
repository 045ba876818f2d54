"""What the user is to be told about a piece."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


class Report(NamedTuple):
    left_out: Counter[str]  # {"ossia notes": 3}
    notices: tuple[str, ...] = ()

    def plus(self, left_out: Mapping[str, int] | None = None, *notices: str) -> Report:
        return Report(self.left_out + Counter(left_out), (*self.notices, *notices))

    def lines(self) -> list[str]:
        counts = ", ".join(f"{kind} ({count})" for kind, count in self.left_out.items() if count)
        return [*dict.fromkeys(self.notices), *([f"left out: {counts}"] if counts else [])]
