"""Macros that share a variable's name with their callers. Either all of them change, or none."""

from collections.abc import Iterator, Sequence

from kpsmigrate.core.grouping import connected
from kpsmigrate.core.outcomes import AtomicGroup, Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.kinds.context import Context
from kpsmigrate.kinds.variable.bindings import outlives_macro
from kpsmigrate.kinds.variable.renaming import Renaming
from kpsmigrate.kinds.variable.variables import Variable
from kpsmigrate.workspace.prefetching import search_ahead
from kpsmigrate.workspace.tree import is_header


class Sharing:
    """Adds the other users of each macro that a renamed variable is tied to."""

    def __init__(self, renaming: Renaming, context: Context) -> None:
        self._renaming = renaming
        self._rule = renaming.rule
        self._context = context
        self._holders: dict[str, list[str]] = {}

    def conclude(self, outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
        tied = [
            outcome
            for outcome in outcomes
            if outcome.atomic_groups and outcome.atomic_groups[0][:2] == ("macro", self._rule.id)
        ]
        settled = {(outcome.path, outcome.offset, outcome.atomic_groups) for outcome in tied}
        added: list[Outcome] = []
        atomic_groups = list(
            dict.fromkeys(atomic_group for outcome in tied for atomic_group in outcome.atomic_groups)
        )
        self._find_holders(list(filter(None, map(self._macro_of, atomic_groups))))
        for atomic_group in atomic_groups:
            for outcome in self._of_atomic_group(atomic_group):
                if (
                    isinstance(outcome, Diagnostic)
                    or (outcome.path, outcome.offset, outcome.atomic_groups) not in settled
                ):
                    settled.add((outcome.path, outcome.offset, outcome.atomic_groups))
                    added.append(outcome)
                    atomic_groups += (other for other in outcome.atomic_groups if other not in atomic_groups)
        # Findings belong at the variables, so a part that stays with them is not listed too.
        for group in connected([*tied, *added], lambda outcome: outcome.atomic_groups):
            new = set(added).intersection(group)
            diagnostics = [outcome for outcome in group if isinstance(outcome, Diagnostic)]
            if not diagnostics:
                yield from filter(new.__contains__, group)
                continue
            # Those parts may be all that ties one macro to another, so a diagnostic takes over their ties.
            ties = tuple(dict.fromkeys(each for outcome in group for each in outcome.atomic_groups))
            yield from filter(new.__contains__, diagnostics)
            yield diagnostics[0]._replace(atomic_groups=ties, quiet=True)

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

    def _macro_of(self, atomic_group: AtomicGroup) -> Macro | None:
        """None for one that is defined in an embedded piece of code."""
        code = self._context.code
        return (
            code.source_file(atomic_group.path).macro_at(atomic_group.span[0])
            if code.tree.is_source(atomic_group.path)
            else None
        )

    def _of_atomic_group(self, atomic_group: AtomicGroup) -> Iterator[Outcome]:
        code, macro = self._context.code, self._macro_of(atomic_group)
        if macro is None:
            return
        self._find_holders([macro])
        sources = map(code.source_file, self._holders[macro.name])
        users = [(source, variable) for source in sources for variable in self._users(source, macro)]
        is_interface = any(_crosses_macro(variable, macro) for _, variable in users)
        if is_interface and is_header(macro.source.path) and not self._rule.macros:
            yield self._blocker(
                macro.source,
                macro.directive.start,
                (atomic_group,),
                f"The macro {macro.name} shares `{self._rule.old}` with its callers, and a header may have "
                "callers outside the root. Set `macros = true` to rename it with them.",
            )
            return
        for source, variable in users:
            yield from self._of_user(source, variable, macro)

    def _users(self, source: SourceFile, macro: Macro) -> Iterator[Variable]:
        bodies = ([other.body] for other in source.macros_holding(macro.name))
        for variants in (source.variants, *bodies):
            yield from (
                variable for variable in self._renaming.variables(variants) if macro in variable.macros
            )

    def _of_user(self, source: SourceFile, variable: Variable, macro: Macro) -> Iterator[Outcome]:
        renaming, old = self._renaming, self._rule.old
        atomic_groups = renaming.atomic_groups(variable.macros)
        is_unbound = not variable.declarations and not variable.usages[0][0].macro
        if variable.spelled_at and not self._context.may_change(source.path, self._rule):
            reason = "in a file that this run may not change. Add it to the paths"
        elif is_unbound or (variable.written and not renaming.is_wanted(variable)):
            reason = "here, where the rule leaves it alone. Give the macro a parameter for it"
        else:
            if not variable.written:
                yield renaming.outcome(source, variable)
            return
        yield self._blocker(
            source, variable.offset, atomic_groups, f"The macro {macro.name} shares `{old}` {reason}."
        )

    def _blocker(
        self, source: SourceFile, offset: int, atomic_groups: tuple[AtomicGroup, ...], message: str
    ) -> Diagnostic:
        return Diagnostic(
            self._rule.id, source.path, offset, "shared-macro", message, atomic_groups, quiet=True
        )


def _crosses_macro(variable: Variable, macro: Macro) -> bool:
    """False for a macro's own variable that callers' arguments could use, where none does."""
    in_body = [declaration for declaration in variable.declarations if declaration.variant.macro is macro]
    return any(map(outlives_macro, in_body)) if in_body else bool(variable.usages)
