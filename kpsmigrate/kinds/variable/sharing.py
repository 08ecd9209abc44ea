"""Macros that share a variable's name with their callers. Either all of them change, or none."""

from collections.abc import Iterator, Sequence

from kpsmigrate.changes import Change, Doubt, Outcome
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.grouping import connected
from kpsmigrate.kinds.variable.bindings import outlives_macro
from kpsmigrate.kinds.variable.renaming import Renaming
from kpsmigrate.kinds.variable.variables import Variable
from kpsmigrate.planning.context import Context
from kpsmigrate.searches import search_ahead
from kpsmigrate.tree import is_header


class Sharing:
    """Adds the other users of each macro that a renamed variable is tied to."""

    def __init__(self, renaming: Renaming, context: Context) -> None:
        self._renaming = renaming
        self._rule = renaming.rule
        self._context = context
        self._holders: dict[str, list[str]] = {}

    def conclude(self, outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
        prefix = self._renaming.tie_prefix
        tied = [outcome for outcome in outcomes if outcome.ties and outcome.ties[0].startswith(prefix)]
        settled = {(outcome.path, outcome.offset, outcome.ties) for outcome in tied}
        added: list[Outcome] = []
        ties = list(dict.fromkeys(tie for outcome in tied for tie in outcome.ties))
        self._find_holders(list(filter(None, map(self._macro_of, ties))))
        for tie in ties:
            for outcome in self._of_tie(tie):
                if isinstance(outcome, Doubt) or (outcome.path, outcome.offset, outcome.ties) not in settled:
                    settled.add((outcome.path, outcome.offset, outcome.ties))
                    added.append(outcome)
                    ties += (other for other in outcome.ties if other not in ties)
        # Findings belong at the variables, so a part that stays with them is not listed too.
        for group in connected([*tied, *added], lambda outcome: outcome.ties):
            stays = any(isinstance(outcome, Doubt) for outcome in group)
            new = set(added).intersection(group)
            yield from (o for o in group if o in new and not (stays and isinstance(o, Change)))

    def _find_holders(self, macros: list[Macro]) -> None:
        """One search of the root covers the macros that these expand, and those that expand them."""
        code, names = self._context.code, {macro.name for macro in macros}.difference(self._holders)
        if names:
            find_sharing = code.macros.reaching(self._rule.old)
            names = names.union(*(find_sharing(macro.body.code.encode("latin-1")) for macro in macros))
            names |= code.macros.names_reaching(names)
            if code.is_widely_read and len(code.tree.disk) < len(code.files) and not self._holders:
                search_ahead(code.tree, code.naming_searches(names), self._context.jobs)
            self._holders |= code.files_naming(names)

    def _macro_of(self, tie: str) -> Macro | None:
        """None for one that is defined in an embedded piece of code."""
        code = self._context.code
        offset, _, path = tie.removeprefix(self._renaming.tie_prefix).partition(" ")
        return code.outline(path).macro_at(int(offset)) if code.tree.is_source(path) else None

    def _of_tie(self, tie: str) -> Iterator[Outcome]:
        code, macro = self._context.code, self._macro_of(tie)
        if macro is None:
            return
        self._find_holders([macro])
        sources = map(code.outline, self._holders[macro.name])
        users = [(source, variable) for source in sources for variable in self._users(source, macro)]
        is_interface = any(_crosses_macro(variable, macro) for _, variable in users)
        if is_interface and is_header(macro.source.path) and not self._rule.macros:
            yield self._blocker(
                macro.source,
                macro.directive.start,
                (tie,),
                f"The macro {macro.name} shares `{self._rule.old}` with its callers, and a header may have "
                "callers outside the root. Set `macros = true` to rename it with them.",
            )
            return
        for source, variable in users:
            yield from self._of_user(source, variable, macro)

    def _users(self, source: Outline, macro: Macro) -> Iterator[Variable]:
        bodies = ([other.body] for other in source.macros_holding(macro.name))
        for views in (source.views, *bodies):
            yield from (variable for variable in self._renaming.variables(views) if macro in variable.macros)

    def _of_user(self, source: Outline, variable: Variable, macro: Macro) -> Iterator[Outcome]:
        renaming, old = self._renaming, self._rule.old
        ties = renaming.ties(variable.macros)
        is_unbound = not variable.declarations and not variable.usages[0][0].macro
        if variable.spelled_at and not self._context.may_change(source.path, self._rule):
            reason = "in a file that this run may not change. Add it to the paths"
        elif is_unbound or (variable.written and not renaming.is_wanted(variable)):
            reason = "here, where the rule leaves it alone. Give the macro a parameter for it"
        else:
            if not variable.written:
                yield renaming.outcome(source, variable)
            return
        yield self._blocker(source, variable.offset, ties, f"The macro {macro.name} shares `{old}` {reason}.")

    def _blocker(self, source: Outline, offset: int, ties: tuple[str, ...], message: str) -> Doubt:
        return Doubt(self._rule.id, source.path, offset, "shared-macro", message, ties, quiet=True)


def _crosses_macro(variable: Variable, macro: Macro) -> bool:
    """False for a macro's own variable that callers' arguments could use, where none does."""
    in_body = [declaration for declaration in variable.declarations if declaration.view.macro is macro]
    return any(map(outlives_macro, in_body)) if in_body else bool(variable.usages)
