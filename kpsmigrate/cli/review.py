"""`apply --interactive`: a question for each whole change."""

import sys
from collections.abc import Collection, Sequence

from kpsmigrate.cli.terminal import painter, say, show
from kpsmigrate.core.edits import splice
from kpsmigrate.core.errors import UserError
from kpsmigrate.core.outcomes import Change, Diagnostic, Finding, Outcome
from kpsmigrate.core.plan import FileResult
from kpsmigrate.core.rule_ids import shown_id
from kpsmigrate.core.text import Locator
from kpsmigrate.editing.composition import compose_files
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.reports.findings import finding_lines
from kpsmigrate.reports.preview import file_preview
from kpsmigrate.reports.text import Style
from kpsmigrate.workspace.tree import SourceTree

_ANSWERS = {"yes": True, "no": False, "all": True, "quit": False}
_HELP = "y: accept it. n: skip it. a: accept it and the rest. q: skip it and the rest. Ctrl-C: write nothing."
_VERDICTS = ("edit", "leave", "wait")
_VERDICT_HELP = "e: make the edit shown. l: the site is right as it is. w: keep the whole change back."


class Questioner:
    """A pass may be settled again, so answers are remembered."""

    def __init__(self) -> None:
        self._standing_answer: bool | None = None
        self._accepted: dict[tuple[Change | Deletion, ...], bool] = {}
        self._verdicts: dict[Diagnostic, str] = {}

    def __call__(self, group: Sequence[Change | Deletion], tree: SourceTree) -> bool:
        if tuple(group) not in self._accepted:
            self._accepted[tuple(group)] = self._ask(group, tree)
        return self._accepted[tuple(group)]

    def arbitrate(self, diagnostic: Diagnostic, tree: SourceTree) -> list[Outcome]:
        """Asks about a site that holds a change back."""
        edit = Change(
            diagnostic.rule,
            diagnostic.path,
            diagnostic.offset,
            diagnostic.fix,
            diagnostic.atomic_groups,
            diagnostic.ends,
        )
        if diagnostic not in self._verdicts and self._standing_answer is None:
            place = Locator(tree.read(diagnostic.path))(diagnostic.offset)
            finding = Finding(
                diagnostic.path, *place, shown_id(diagnostic.rule), diagnostic.code, diagnostic.message
            )
            show(finding_lines([finding], tree.read, painter(sys.stderr)), sys.stderr)
            _show_results([edit] if diagnostic.fix else [], tree)
            choices = _VERDICTS if diagnostic.fix else _VERDICTS[1:]
            listed = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
            self._verdicts[diagnostic] = _choose(
                f"This holds a change back. {listed}: ", choices, _VERDICT_HELP
            )
        verdict = self._verdicts.get(diagnostic, "wait")
        return [] if verdict == "leave" else [edit if verdict == "edit" else diagnostic]

    def _ask(self, group: Sequence[Change | Deletion], tree: SourceTree) -> bool:
        if self._standing_answer is not None:
            return self._standing_answer
        _show_results(group, tree)
        rules = ", ".join(dict.fromkeys(member.rule for member in group))
        answer = _choose(f"Apply {rules} here? [y]es, [n]o, [a]ll, [q]uit: ", _ANSWERS, _HELP)
        if answer in ("all", "quit"):
            self._standing_answer = _ANSWERS[answer]
        return _ANSWERS[answer]


def _show_results(group: Sequence[Change | Deletion], tree: SourceTree) -> None:
    moves = {
        member.path: member.moves_to for member in group if isinstance(member, Change) and member.moves_to
    }
    for path, result in _results(group, tree).items():
        show(file_preview(path, result, painter(sys.stderr), moves.get(path)), sys.stderr)


def _results(group: Sequence[Change | Deletion], tree: SourceTree) -> dict[str, FileResult]:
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
