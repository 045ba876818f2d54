"""Key signatures and keys as places on the line of fifths, where C is 0 and F is -1."""

_LETTERS = "fcgdaeb"


def signature_of(fifths: int) -> str:
    """2 is "f#c#"."""
    if fifths < 0:
        return "".join(letter + "-" for letter in _LETTERS[::-1][:-fifths])
    return "".join(letter + "#" for letter in _LETTERS[:fifths])


def fifths_of(signature: str) -> int:
    return max(-7, min(signature.count("#") - signature.count("-"), 7))


def alterations(signature: str) -> dict[str, int]:
    """ "f#c#" is {"F": 1, "C": 1}."""
    fifths = fifths_of(signature)
    return {letter.upper(): 1 if fifths > 0 else -1 for letter in signature_of(fifths)[::2]}


def step_and_alter(place: int) -> tuple[str, int]:
    """6 is ("F", 1)."""
    alter, index = divmod(place + 1, 7)
    return _LETTERS[index].upper(), alter


def key_of(fifths: int, minor: bool) -> str:
    """The major or minor key with this signature: "D" or "b" for 2."""
    step, alter = step_and_alter(fifths + 3 * minor)
    return (step.lower() if minor else step) + "#" * alter + "-" * -alter


def transposed_fifths(fifths: int, interval: tuple[int, int]) -> int:
    """By so many steps and semitones. A key of over seven accidentals is spelled the other way."""
    fifths += 7 * interval[1] - 12 * interval[0]
    return fifths if abs(fifths) <= 7 else (fifths + 6) % 12 - 6
