"""`apply --interactive`: a question for each whole change."""

import sys
from collections.abc import Sequence

from kpsmigrate.changes import Change, splice
from kpsmigrate.cli.terminal import painter, say, show
from kpsmigrate.errors import UserError
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.planning import FileResult
from kpsmigrate.planning.composing import compose
from kpsmigrate.reports.preview import file_preview
from kpsmigrate.reports.text import Style
from kpsmigrate.tree import Tree

_ANSWERS = {"yes": True, "no": False, "all": True, "quit": False}
_HELP = "y: accept it. n: skip it. a: accept it and the rest. q: skip it and the rest. Ctrl-C: write nothing."


class Questioner:
    def __init__(self) -> None:
        self._standing_answer: bool | None = None

    def __call__(self, group: Sequence[Change | Deletion], tree: Tree) -> bool:
        if self._standing_answer is not None:
            return self._standing_answer
        for path, result in _results(group, tree).items():
            show(file_preview(path, result, painter(sys.stderr)), sys.stderr)
        rules = ", ".join(dict.fromkeys(member.rule for member in group))
        while not (answer := _read_answer(f"Apply {rules} here? [y]es, [n]o, [a]ll, [q]uit: ")):
            say(_HELP)
        say("")
        if answer in ("all", "quit"):
            self._standing_answer = _ANSWERS[answer]
        return _ANSWERS[answer]


def _results(group: Sequence[Change | Deletion], tree: Tree) -> dict[str, FileResult]:
    changes = [member for member in group if isinstance(member, Change)]
    after: dict[str, bytes | None] = {member.path: None for member in group}
    for path in {change.path for change in changes}:
        composition = compose(tree.read(path), [change for change in changes if change.path == path])
        after[path] = splice(tree.read(path), (placed[0] for placed in composition.replacements))
    return {path: FileResult(tree.read(path), data) for path, data in after.items()}


def _read_answer(question: str) -> str | None:
    print(painter(sys.stderr)(question, Style.BOLD), end="", file=sys.stderr, flush=True)
    try:
        line = sys.stdin.readline()
    except KeyboardInterrupt:
        say("\nNo file was changed.")
        raise
    if not line:
        say("")
        raise UserError(
            "the answers ended early, so no file was changed. Answer q to keep what you accepted."
        )
    typed = line.strip().lower()
    return next((answer for answer in _ANSWERS if typed and answer.startswith(typed)), None)
