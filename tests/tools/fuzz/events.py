"""Damage to MIDI files: stray bytes, and whole events put into a track of the right length."""

import re

BYTES = b"\x00\x01\x2f\x40\x51\x58\x59\x7f\x80\x81\x90\x99\xb0\xc0\xe0\xf0\xf7\xff"
EVENTS = [
    bytes.fromhex(event)
    for event in (
        *("ff5103 000000", "ff5103 000001", "ff5103 ffffff", "ff5100", "ff2f00", "ff2101 05"),
        *("ff5804 00021808", "ff5804 ff071808", "ff5804 01ff1808", "ff5804 07031808", "ff5800"),
        *("ff5902 7f00", "ff5902 f901", "ff5902 0005", "ff0302 ff00", "ff0502 2d0a", "ff0100"),
        *("900040", "907f40", "993c40", "903c00", "803c00", "b0407f", "b07b00", "b0007f", "c07f"),
        *("e00000", "f005 7e7f0901f7", "f000", "f701 f8"),
    )
]
DELAYS = [b"\0", b"\0", b"\1", b"\x77", b"\x83\x60", b"\xff\x7f", b"\xff\xff\xff\x7f"]


def damaged(sample, pick):
    data = bytearray(sample)
    for _ in range(pick.choice([1, 1, 2, 6])):
        tracks = [found.end() for found in re.finditer(b"MTrk", data)]
        if tracks and pick.random() < 0.5:
            at, event = pick.choice(tracks), pick.choice(DELAYS) + pick.choice(EVENTS)
            length = (int.from_bytes(data[at : at + 4]) + len(event)) % 2**32
            data[at : at + 4] = length.to_bytes(4) + event
        else:
            at = pick.randrange(len(data))
            stray = bytes([pick.choice([pick.choice(BYTES), pick.randrange(128)])])
            data[at : at + pick.choice([0, 1, 1, 1, 3])] = stray
    return bytes(data)
