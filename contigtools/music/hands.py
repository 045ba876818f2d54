"""A keyboard player's hands, and how their voices and pins are numbered."""

RIGHT, LEFT = 1, 2
HAND_NAMES = {RIGHT: "Right hand", LEFT: "Left hand"}
LAYERS = 4  # voices of a hand, as in notation programs: 1 to 4 are right, 5 to 8 left
HAND_PINS = {"R": -RIGHT, "L": -LEFT}  # a `Note.pin` that names a hand and leaves the voice open


def hand_of_pin(pin: int) -> int:
    """0 for no pin. A voice is counted from the instrument's first."""
    return -pin if pin <= 0 else RIGHT + (pin - 1) // LAYERS


def first_voice(hand: int) -> int:
    return 1 + (hand - RIGHT) * LAYERS


def pin_text(pin: int) -> str:
    return next((text for text, value in HAND_PINS.items() if value == pin), str(pin))
