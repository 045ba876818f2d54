"""What a GM, GM2, GS or XG synthesizer makes of a key: its instrument, or drums, and its pitch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from contigtools.formats.midi.messages import (
    CHANNELS,
    CONTROL,
    DRUM_CHANNEL,
    PROGRAM,
    RESET_CONTROLS,
)

_BANK, _DATA_ENTRY = 0, 6
_NRPN_FINE, _NRPN_COARSE, _RPN_FINE, _RPN_COARSE = 98, 99, 100, 101
_COARSE_TUNING, _NO_PARAMETER = (0, 2), (127, 127)
_IN_TUNE = 64
_GM2_DRUM_BANK, _GM2_MELODY_BANK = 120, 121
_XG_DRUM_BANKS = (126, 127)  # in GS these hold melodic sounds
_GS_CHANNELS = (DRUM_CHANNEL, *range(DRUM_CHANNEL), *range(DRUM_CHANNEL + 1, CHANNELS))

Parameter = Literal["reset", "xg reset", "drums", "key shift", "coarse tuning", "other"]
# By address. Those of one part have 0 for its number.
_GS: dict[tuple[int, int], Parameter] = {
    (0x00, 0x7F): "reset",
    (0x00, 0x05): "key shift",
    (0x10, 0x15): "drums",
    (0x10, 0x16): "key shift",
}
_XG: dict[tuple[int, int], Parameter] = {
    (0x00, 0x7E): "xg reset",
    (0x00, 0x06): "key shift",
    (0x08, 0x07): "drums",
    (0x08, 0x08): "key shift",
}


class Setting(NamedTuple):
    channel: int | None  # within the port; None for all
    parameter: Parameter
    value: int = 0


def settings(exclusive: bytes) -> Iterator[Setting]:
    """What a system exclusive message sets."""
    match list(exclusive[1:-1]):
        case [0x7E, _, 0x09, 1 | 3]:
            yield Setting(None, "reset")
        case [0x7F, _, 0x04, 0x04, _, semitones]:
            yield Setting(None, "coarse tuning", semitones)
        case [0x7E | 0x7F, _, 0x08, 0x08 | 0x09, high, middle, low, *_]:  # scale tuning
            mask = high << 14 | middle << 7 | low
            yield from (Setting(each, "other") for each in range(CHANNELS) if mask >> each & 1)
        case [0x7F, _, 0x09 | 0x0A, _, channel, *_]:  # what a controller or a key does
            yield Setting(channel, "other")
        case [0x41, _, 0x42, 0x12, 0x00 | 0x40, block, first, *values, _]:
            part = _GS_CHANNELS[block & 0x0F] if block >= 0x10 else None
            for address, value in enumerate(values, first):
                kind = block if part is None else block & 0xF0
                yield Setting(part, _GS.get((kind, address), "other"), value)
        case [0x43, _, 0x4C, 0x00 | 0x08 as block, number, first, *values]:
            for address, value in enumerate(values, first):
                yield Setting(number if block else None, _XG.get((block, address), "other"), value)


@dataclass(slots=True)
class Channel:
    drums: bool
    program: int | None = None
    bank: int | None = None  # as last selected; it counts from the next program change
    parameter: tuple[int, int] = _NO_PARAMETER  # the registered one that data entry sets
    shifts: dict[Parameter, int] = field(default_factory=dict)  # semitones


class Synthesizer:
    """The sixteen channels of one port."""

    def __init__(self) -> None:
        self._reset(xg=False)

    def _reset(self, xg: bool) -> None:
        self.channels = [Channel(drums=number == DRUM_CHANNEL) for number in range(CHANNELS)]
        self._shifts: dict[Parameter, int] = {}
        self._xg = xg

    def shift(self, channel: Channel) -> int:
        """Semitones from a key to the pitch that it sounds."""
        if not (self._shifts or channel.shifts):
            return 0
        return sum(self._shifts.values()) + sum(channel.shifts.values())

    def take_exclusive(self, message: bytes) -> None:
        for number, parameter, value in settings(message):
            if number is not None and number >= CHANNELS:
                continue
            if parameter in ("reset", "xg reset"):
                self._reset(xg=parameter == "xg reset")
            elif parameter == "drums" and number is not None:
                self.channels[number].drums, self.channels[number].bank = value > 0, None
            elif parameter != "other":
                shifts = self._shifts if number is None else self.channels[number].shifts
                shifts[parameter] = value - _IN_TUNE

    def take(self, message: bytes) -> None:
        """A channel message."""
        kind, channel = message[0] & 0xF0, self.channels[message[0] & 0x0F]
        if kind == CONTROL:
            _control(channel, message[1], message[2])
        elif kind == PROGRAM:
            channel.program, bank = message[1], channel.bank
            if bank in (_GM2_DRUM_BANK, _GM2_MELODY_BANK):
                channel.drums = bank == _GM2_DRUM_BANK
            elif self._xg and bank is not None:
                channel.drums = bank in _XG_DRUM_BANKS
            channel.bank = None


def _control(channel: Channel, control: int, value: int) -> None:
    if control == _BANK:
        channel.bank = value
    elif control == _RPN_COARSE:
        channel.parameter = value, channel.parameter[1]
    elif control == _RPN_FINE:
        channel.parameter = channel.parameter[0], value
    elif control in (_NRPN_COARSE, _NRPN_FINE, RESET_CONTROLS):
        channel.parameter = _NO_PARAMETER
    elif control == _DATA_ENTRY and channel.parameter == _COARSE_TUNING:
        channel.shifts["coarse tuning"] = value - _IN_TUNE
