"""`apply --interactive`: a question for each whole change."""

import sys
from collections.abc import Iterable, Mapping, Sequence

from kpsmigrate.changes import Change, splice
from kpsmigrate.cli.running import make_plan
from kpsmigrate.cli.terminal import painter, say, show
from kpsmigrate.errors import UserError
from kpsmigrate.migration import Migration
from kpsmigrate.planning import FileResult, Plan
from kpsmigrate.planning.settling import settle
from kpsmigrate.reports.preview import file_preview
from kpsmigrate.reports.text import Style
from kpsmigrate.tree import Tree

_ANSWERS = {"yes": True, "no": False, "all": True, "quit": False}
_HELP = "y: accept it. n: skip it. a: accept it and the rest. q: skip it and the rest. Ctrl-C: write nothing."


def reviewed_plan(migration: Migration, reflow: bool, jobs: int) -> Plan:
    reviewer = _Reviewer()
    plan = make_plan(migration, reflow, jobs, reviewer.review)
    # Retired headers may include one another, so they go or stay together.
    deleted = {path: result for path, result in plan.files.items() if result.after is None}
    if deleted and not reviewer.ask(deleted, (edit.rule for edit in plan.edits if edit.text is None)):
        plan.files = {path: result for path, result in plan.files.items() if path not in deleted}
        plan.edits = [edit for edit in plan.edits if edit.path not in deleted]
    return plan


class _Reviewer:
    def __init__(self) -> None:
        self._standing_answer: bool | None = None

    def review(self, changes: Sequence[Change], tree: Tree) -> bool:
        if self._standing_answer is not None:
            return self._standing_answer
        files = {
            path: FileResult(tree.read(path), splice(tree.read(path), (new for new, _ in replacements)))
            for path, replacements in settle(tree, changes).replacements.items()
        }
        return self.ask(files, (change.rule for change in changes))

    def ask(self, files: Mapping[str, FileResult], rules: Iterable[str]) -> bool:
        if self._standing_answer is not None:
            return self._standing_answer
        paint = painter(sys.stderr)
        for path, result in files.items():
            show(file_preview(path, result, paint), sys.stderr)
        question = f"Apply {', '.join(dict.fromkeys(rules))} here? [y]es, [n]o, [a]ll, [q]uit: "
        while not (answer := _read_answer(paint(question, Style.BOLD))):
            say(_HELP)
        say("")
        if answer in ("all", "quit"):
            self._standing_answer = _ANSWERS[answer]
        return _ANSWERS[answer]


def _read_answer(question: str) -> str | None:
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        say("")
        raise UserError(
            "the answers ended early, so no file was changed. Answer q to keep what you accepted."
        )
    typed = line.strip().lower()
    return next((answer for answer in _ANSWERS if typed and answer.startswith(typed)), None)
