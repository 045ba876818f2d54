"""Split polyphonic music into voices: `separate`, `evaluate` and `read`."""

TYPE_CHECKING = False  # not typing's: importing this package loads nothing else
if TYPE_CHECKING:
    from contigtools.api import InputError, Result, evaluate, read, separate

__all__ = ["InputError", "Result", "evaluate", "read", "separate"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from contigtools import api

    return getattr(api, name)
