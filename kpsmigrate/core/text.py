"""Source text, which has one character for each byte, and places in it."""


def as_source_text(text: str) -> str:
    """A rule's text in the form that source files use: one character for each byte of its UTF-8."""
    return text.encode().decode("latin-1")


def cite(path: str, data: bytes, offset: int) -> str:
    """A place as messages name it."""
    line = data.count(b"\n", 0, offset) + 1
    return f"{path}:{line}"


def readable(source_text: str) -> str:
    """The opposite of `as_source_text`."""
    return source_text.encode("latin-1").decode(errors="replace")


class Locator:
    """Turns offsets into lines and columns. Offsets in rising order cost one pass in all."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset, self._line, self._column = 0, 1, 1

    def __call__(self, offset: int) -> tuple[int, int]:
        if offset < self._offset:
            self._offset, self._line, self._column = 0, 1, 1
        passed = self._data[self._offset : offset]
        if b"\n" in passed:
            self._line += passed.count(b"\n")
            self._column = 1
        self._column += len(passed.rpartition(b"\n")[2].decode("utf-8-sig", "replace"))
        self._offset = offset
        return self._line, self._column
