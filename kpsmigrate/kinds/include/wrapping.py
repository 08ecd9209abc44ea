"""Headers that would mean something else without what an old header puts around their includes."""

from collections.abc import Iterable, Iterator

from kpsmigrate.core.text import cite, readable
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.wrappers import Wrapper, states_linkage, wrappers_at
from kpsmigrate.cpp.preprocess.include_graph import IncludeLine
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.editing.headers import Header
from kpsmigrate.kinds.preview import Preview


def lost_wrapper(
    preview: Preview, path: str, lost: Iterable[str], headers: list[Header], still_read: FileSet
) -> str | None:
    """Names one that a lost file has, and that the files which are read from the line on do not repeat."""
    before, after = preview.before, preview.after
    visibility = after.visibility
    successors = visibility.of(filter(None, (after.includes.resolve(path, *each) for each in headers)))
    for includer in lost:
        for line, wrapper in _wrapped_lines(before, includer):
            if line.file:
                is_read = bool(
                    visibility.bit(line.file) & still_read or visibility.closure(line.file) & successors
                )
            else:
                is_read = any(header.name == line.include.name for header in headers)
            if (
                is_read
                and _has_effect(after, path, line, wrapper)
                and not _is_repeated(after, still_read, line, wrapper)
            ):
                place = cite(includer, before.tree.read(includer), line.include.directive.start)
                return f"{readable(wrapper.text)} around the include at {place}"
    return None


def _wrapped_lines(code: Codebase, path: str) -> Iterator[tuple[IncludeLine, Wrapper]]:
    for line in code.includes.lines_of(path):
        wrappers = wrappers_at(code.source_file(path), line.include.directive.start)
        yield from ((line, wrapper) for wrapper in sorted(wrappers) if not wrapper.is_body)


def _has_effect(code: Codebase, reader: str, line: IncludeLine, wrapper: Wrapper) -> bool:
    if not wrapper.is_linkage:
        return True
    return not reader.endswith(".c") and not (line.file and states_linkage(code.source_file(line.file)))


def _is_repeated(code: Codebase, files: FileSet, line: IncludeLine, wrapper: Wrapper) -> bool:
    return any(
        (other.file or other.include.name, same) == (line.file or line.include.name, wrapper)
        for path in code.visibility.paths(files)
        for other, same in _wrapped_lines(code, path)
    )
