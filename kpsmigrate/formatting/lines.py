"""Which lines of a file its edits changed."""

from collections.abc import Iterable, Iterator

Lines = tuple[int, int]  # first and last, counted from 1


def changed_lines(data: bytes, spans: Iterable[tuple[int, int]]) -> list[Lines]:
    """The lines that hold new text, in order. Neighbours are merged."""
    merged: list[Lines] = []
    position, line = 0, 1
    for start, last in sorted(_touched(data, spans)):
        line += data.count(b"\n", position, start)
        position = start
        final = line + data.count(b"\n", start, last)
        if merged and line <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(final, merged[-1][1])
        else:
            merged.append((line, final))
    return merged


def _touched(data: bytes, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The first and last byte of each span. Where whole lines went, only blank lines beside the gap."""
    for start, end in spans:
        if start < end:
            yield start, end - 1
            continue
        if start and not data[data.rfind(b"\n", 0, start - 1) + 1 : start].strip():
            yield start - 1, start - 1
        if data.startswith((b"\n", b"\r\n"), start):
            yield start, start
