"""The edits to build files that the learned rules do not make."""

from collections.abc import Iterator

from kpsmigrate.core.plan import Plan
from kpsmigrate.kinds.file.build.languages import list_reader
from kpsmigrate.learn.examples import Examples
from kpsmigrate.reports.hunks import differing_blocks


def unexplained_build_edits(examples: Examples, plan: Plan) -> Iterator[tuple[str, int, str, str]]:
    """The new file, its line, what the rules leave and what the examples have. Layout does not count."""
    for path, (before, after) in examples.other_files.items():
        if list_reader(path):
            got = plan.files[path].after or b"" if path in plan.files else before
            (_, old), (lines, new) = _words(got), _words(after)
            for old_start, old_end, start, end in differing_blocks(old, new):
                line = lines[min(start, len(lines) - 1)] if lines else 1
                texts = " ".join(old[old_start:old_end]), " ".join(new[start:end])
                yield examples.file_moves.get(path, path), line, *texts


def _words(data: bytes) -> tuple[list[int], list[str]]:
    """Each with its line."""
    text = data.decode(errors="replace").replace("(", "( ").replace(")", " )")
    placed = [(number, word) for number, line in enumerate(text.split("\n"), 1) for word in line.split()]
    return [number for number, _ in placed], [word for _, word in placed]
