"""Where the includes that come along with a successor go: where the old header had them."""

from collections.abc import Iterable, Iterator

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.editing.headers import Header


def in_old_order(
    code: Codebase, path: str, old: str, headers: list[Header], added: Iterable[Header]
) -> list[Header]:
    """`headers` keep their order. One that the old header did not read stands for that header's own code."""
    new = [header for header in dict.fromkeys(added) if header not in headers]
    read = list(_reading_order(code, old, {old})) if new else []

    def place(header: Header) -> int:
        identity = code.includes.resolve(path, *header) or header.name
        return read.index(identity if identity in read else old)

    arranged = list(headers)
    for header in new:
        earlier = (n + 1 for n, other in enumerate(arranged) if place(other) < place(header))
        arranged.insert(max(earlier, default=0), header)
    return arranged


def _reading_order(code: Codebase, path: str, entered: set[str]) -> Iterator[str]:
    """Files and outside headers. A file counts as read where its own code starts, or else at its end."""
    text = code.source_file(path).code
    for line in code.includes.lines_of(path):
        if ";" in text[: line.include.directive.start]:
            yield path
        if not line.file:
            yield line.include.name
        elif line.file not in entered:
            entered.add(line.file)
            yield from _reading_order(code, line.file, entered)
    yield path
