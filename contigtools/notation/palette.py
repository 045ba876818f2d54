"""Colours for voices: Okabe and Ito's set for colour-blind readers, less its pale yellow."""

VOICE_COLORS = (
    "#0072B2",  # blue
    "#D55E00",  # vermilion
    "#009E73",  # bluish green
    "#CC79A7",  # reddish purple
    "#E69F00",  # orange
    "#56B4E9",  # sky blue
    "#666666",  # grey in place of black, so that it shows on dark backgrounds too
)


_OF_HANDS = (1, 6, 3, 7, 2, 4, 5, 7)  # cool colours for the right hand, warm ones for the left


def hand_color(voice: int) -> str:
    """The colour of a keyboard's voice, counted from the right hand's first."""
    return voice_color(_OF_HANDS[(voice - 1) % len(_OF_HANDS)])


def voice_color(voice: int) -> str:
    """The colour of a voice or stream, numbered from 1. Colours repeat when they run out."""
    return VOICE_COLORS[(voice - 1) % len(VOICE_COLORS)]
