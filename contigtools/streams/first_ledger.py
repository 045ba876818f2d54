"""Takes over a folder from the first release, whose records hold no digest of a result."""

import csv
import json
import shutil
from contextlib import suppress
from pathlib import Path

from contigtools.streams.folders import scores_under
from contigtools.streams.ledger import RECORDS, Ledger, digest_of

EARLIER = "earlier"  # times can mislead in a copied folder, so each file taken over is kept here

_HEADER = ["file", "status", "output", "pieces", "notes", "voices", "message"]


def take_over(ledger: Ledger, summary: Path) -> None:
    """A result counts as unchanged if nothing has touched it since its record was written."""
    if ledger.record(summary) or not any((ledger.folder / RECORDS).iterdir()):
        return
    for name in scores_under(ledger.folder, unreadable=lambda _: None):
        record = ledger.record(name)
        if set(record) == {"stamp", "row"}:
            status = (ledger.folder / name).lstat()
            if max(status.st_mtime, status.st_ctime) <= ledger.record_path(name).stat().st_mtime:
                _adopt(ledger, name, row=record["row"])
    if _agrees_with_records(ledger, summary):
        _adopt(ledger, summary)


def _agrees_with_records(ledger: Ledger, summary: Path) -> bool:
    """The summary had no record of its own, and neither had a score that failed."""
    path = ledger.folder / summary
    if not path.is_file() or path.is_symlink():
        return False
    recorded = set()
    for record in (ledger.folder / RECORDS).iterdir():
        with suppress(OSError, ValueError, LookupError, TypeError):
            recorded.add(tuple(json.loads(record.read_bytes())["row"]))
    with suppress(ValueError, csv.Error), open(path, encoding="utf-8") as file:
        header, *rows = csv.reader(file, delimiter="\t")
        done = {tuple(row) for row in rows if row[1:-1] != ["failed", "", "", "", ""]}
        return header == _HEADER and done <= recorded
    return False


def _adopt(ledger: Ledger, name: Path, **notes: object) -> None:
    copy = ledger.folder / RECORDS / EARLIER / name
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(ledger.folder / name, copy)
    ledger.note(name, digests=[digest_of(copy)], **notes)
