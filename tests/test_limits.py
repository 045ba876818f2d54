"""Past a limit comes a one-line refusal, under a cap on memory and processor time."""

import sys

import pytest

from contigtools import limits

CAP = "ulimit -t 30; " + ("ulimit -v 1500000; " if sys.platform == "linux" else "")
HEADER = "onset\tduration\tpitch\n"
PRIMES = (101, 103, 107, 109, 113, 127, 131)
SPLITS = "".join("\t".join(["*^"] * 2**level) + "\n" for level in range(12))


def refusal(run, command, text=""):
    result = run(CAP + command, text, status=None)
    assert result.returncode and not result.stdout
    (line,) = result.stderr.splitlines()
    return line.replace(",", "")


@pytest.mark.parametrize(
    "text, limit",
    [
        (HEADER + "0\t1\t60\n" * 2000, limits.MAX_SIMULTANEOUS_NOTES),
        ("**kern\n" + "4c " * 2000 + "4c\n*-\n", limits.MAX_SIMULTANEOUS_NOTES),
        ("**kern\n" + SPLITS, limits.MAX_SPINES),
        ("**kern\n" + "".join(f"{p}c\n" for p in PRIMES) + "*-\n", limits.MAX_TICKS_PER_QUARTER),
        ("**kern\n1%999999999c\n*-\n", limits.MAX_QUARTERS),
        (HEADER + "1e15\t1\t60\n", limits.MAX_QUARTERS),
        (HEADER + "0\t1\t60\n1900000\t1\t60\n", limits.MAX_BARS),
        ("**kern\n" + "=\n4r\n" * (limits.MAX_BARS + 2) + "*-\n", limits.MAX_BARS),
    ],
    ids=lambda value: "score" if isinstance(value, str) else None,
)
def test_past_a_limit(run, text, limit):
    assert str(limit) in refusal(run, "connect --policy ga1", text)


@pytest.mark.parametrize("start, line", [("**kern", "4c"), ("onset,duration,pitch", "0,1,60")])
def test_too_many_notes(run, start, line):
    text = f"{start}\n" + f"{line}\n" * (limits.MAX_NOTES + 1) + "*-\n" * (line == "4c")
    assert str(limits.MAX_NOTES) in refusal(run, "contigs", text)


@pytest.mark.parametrize("start", ["!!", "MThd"])
def test_endless_input(run, start):
    line = refusal(run, f"(echo '{start}'; cat /dev/zero) | contigs")
    assert f"{limits.MAX_BYTES // 2**20} MiB" in line
