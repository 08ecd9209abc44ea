"""`apply --interactive`: a question for each whole change."""

import sys
from collections.abc import Collection, Sequence

from kpsmigrate.changes import Change, Doubt, Finding, Locator, Outcome, splice
from kpsmigrate.cli.terminal import painter, say, show
from kpsmigrate.errors import UserError
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.planning import FileResult
from kpsmigrate.planning.composing import compose_files
from kpsmigrate.planning.ids import shown_id
from kpsmigrate.reports.findings import finding_lines
from kpsmigrate.reports.preview import file_preview
from kpsmigrate.reports.text import Style
from kpsmigrate.tree import Tree

_ANSWERS = {"yes": True, "no": False, "all": True, "quit": False}
_HELP = "y: accept it. n: skip it. a: accept it and the rest. q: skip it and the rest. Ctrl-C: write nothing."
_VERDICTS = ("edit", "leave", "wait")
_VERDICT_HELP = "e: make the edit shown. l: the site is right as it is. w: keep the whole change back."


class Questioner:
    """A pass may be settled again, so answers are remembered."""

    def __init__(self) -> None:
        self._standing_answer: bool | None = None
        self._accepted: dict[tuple[Change | Deletion, ...], bool] = {}
        self._verdicts: dict[Doubt, str] = {}

    def __call__(self, group: Sequence[Change | Deletion], tree: Tree) -> bool:
        if tuple(group) not in self._accepted:
            self._accepted[tuple(group)] = self._ask(group, tree)
        return self._accepted[tuple(group)]

    def arbitrate(self, doubt: Doubt, tree: Tree) -> list[Outcome]:
        """Asks about a site that holds a change back."""
        edit = Change(doubt.rule, doubt.path, doubt.offset, doubt.fix, doubt.ties, doubt.ends)
        if doubt not in self._verdicts and self._standing_answer is None:
            place = Locator(tree.read(doubt.path))(doubt.offset)
            finding = Finding(doubt.path, *place, shown_id(doubt.rule), doubt.code, doubt.message)
            show(finding_lines([finding], tree.read, painter(sys.stderr)), sys.stderr)
            _show_results([edit] if doubt.fix else [], tree)
            choices = _VERDICTS if doubt.fix else _VERDICTS[1:]
            listed = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
            self._verdicts[doubt] = _choose(f"This holds a change back. {listed}: ", choices, _VERDICT_HELP)
        verdict = self._verdicts.get(doubt, "wait")
        return [] if verdict == "leave" else [edit if verdict == "edit" else doubt]

    def _ask(self, group: Sequence[Change | Deletion], tree: Tree) -> bool:
        if self._standing_answer is not None:
            return self._standing_answer
        _show_results(group, tree)
        rules = ", ".join(dict.fromkeys(member.rule for member in group))
        answer = _choose(f"Apply {rules} here? [y]es, [n]o, [a]ll, [q]uit: ", _ANSWERS, _HELP)
        if answer in ("all", "quit"):
            self._standing_answer = _ANSWERS[answer]
        return _ANSWERS[answer]


def _show_results(group: Sequence[Change | Deletion], tree: Tree) -> None:
    for path, result in _results(group, tree).items():
        show(file_preview(path, result, painter(sys.stderr)), sys.stderr)


def _results(group: Sequence[Change | Deletion], tree: Tree) -> dict[str, FileResult]:
    changes = [member for member in group if isinstance(member, Change)]
    after: dict[str, bytes | None] = {member.path: None for member in group}
    for path, composition in compose_files(tree, changes).items():
        after[path] = splice(tree.read(path), (placed[0] for placed in composition.replacements))
    return {path: FileResult(tree.read(path), data) for path, data in after.items()}


def _choose(question: str, answers: Collection[str], explanation: str) -> str:
    while not (answer := _read_answer(question, answers)):
        say(explanation)
    say("")
    return answer


def _read_answer(question: str, answers: Collection[str]) -> str | None:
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
    return next((answer for answer in answers if typed and answer.startswith(typed)), None)
