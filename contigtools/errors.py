"""The one exception for input or options that contigtools refuses."""


class InputError(ValueError):
    """A refusal that prints as `file:line: cause`.

    Readers give the cause and the line; whoever knows the file's name fills it in.
    """

    def __init__(self, cause: str, line: int | None = None, file: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.file = file

    def __str__(self) -> str:
        place = ":".join(str(item) for item in (self.file, self.line) if item)
        return f"{place}: {self.cause}" if place else self.cause
