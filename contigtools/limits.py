"""Limits on one piece, all far above real scores. Input past one is refused."""

MAX_BYTES = 256 * 2**20  # after unpacking
MAX_NOTES = 1_000_000
MAX_BARS = 200_000
MAX_SIMULTANEOUS_NOTES = 128
MAX_SPINES = 512  # sub-spines included
MAX_TICKS_PER_QUARTER = 10**12  # the common denominator of all rhythms
MAX_QUARTERS = 2_000_000
