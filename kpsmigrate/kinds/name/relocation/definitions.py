"""The change that takes one statement to its new namespace."""

from collections.abc import Iterator

from kpsmigrate.core.edits import Edit
from kpsmigrate.core.outcomes import Diagnostic, Outcome
from kpsmigrate.cpp.preprocess.lexer import word_set, words_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_output import output_of
from kpsmigrate.cpp.syntax.declarators import last_word
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, written
from kpsmigrate.cpp.syntax.out_of_line import outermost_position
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.kinds.name.departures import Lost
from kpsmigrate.kinds.name.moves import Definition, Moves, diagnostic, scopes_only_around
from kpsmigrate.kinds.name.relocation.calls import is_found_through_parameters
from kpsmigrate.kinds.name.relocation.crossings import Crossing, Import
from kpsmigrate.kinds.name.relocation.friends import (
    Friend,
    friends_in,
    is_member,
    names_bare_friend,
    namesakes,
    parameters_of_qualified_friends,
    redeclaration,
)
from kpsmigrate.kinds.name.relocation.imports import using_declaration
from kpsmigrate.kinds.name.relocation.inside import MovedCode
from kpsmigrate.kinds.name.relocation.operators import has_twin, is_needed_behind
from kpsmigrate.kinds.name.relocation.optional import declaring_places, is_optional
from kpsmigrate.kinds.name.relocation.selection import Moving, destination, operator_taking
from kpsmigrate.kinds.name.relocation.statements import Statement, statement_around
from kpsmigrate.kinds.name.relocation.vacating import needs_empty_block
from kpsmigrate.kinds.name.sites import TAGS
from kpsmigrate.kinds.name.spelling import qualifier_edit

CANNOT_CROSS = "This stands where the namespace of {new} cannot be opened. Move it by hand."
NEEDS_CLASS = "This friend cannot be declared ahead of its class, as {new} needs. Declare it there by hand."


class Relocation(Definition):
    """Its first edits may leave the old namespace, and its last ones come back."""


def relocate(moves: Moves, moving: Moving, *more: Edit) -> Iterator[Outcome]:
    return _Relocator(moves, moving).outcomes(more)


def declared_ahead(
    holder: Statement, declarations: list[tuple[FullName, str]], may_recede: bool
) -> list[Edit] | None:
    start = holder.with_comments[0]
    crossings = [(Crossing.to(scope, holder.variant, holder.start), text) for scope, text in declarations]
    edits = [each.declaring_before(start, text, may_recede) for each, text in crossings if each]
    return edits if len(edits) == len(crossings) else None


def declared_after(namespace: FullName, variant: Variant, position: int, declaration: str) -> Edit | None:
    """Puts a declaration into a namespace, after the statement around a position."""
    statement = statement_around(variant, position)
    crossing = Crossing.to(namespace, variant, outermost_position(variant, position))
    return (
        crossing.declaring_after(statement.with_comments[1], declaration) if statement and crossing else None
    )


class _Relocator:
    def __init__(self, moves: Moves, moving: Moving) -> None:
        self._moves, self._moving, self._rule = moves, moving, moving.rule
        self._statement = moving.statement
        self._variant = moving.statement.variant
        self._code = self._variant.source.codebase
        self._old = namespace_at(self._variant, moving.anchor)
        self._ahead: dict[tuple[FullName, str], None] = {}  # declarations, each with its namespace
        self._imports: dict[str, None] = {}
        self._edits: list[Edit] = []

    def outcomes(self, more: tuple[Edit, ...]) -> Iterator[Outcome]:
        moving, variant = self._moving, self._variant
        crossing = Crossing.to(self._rule.new[:-1], variant, self._statement.start)
        if problem := self._problem() or (CANNOT_CROSS if crossing is None else None):
            yield self._diagnostic(moving.anchor, problem)
            return
        others = [*self._keep_names(), *self._keep_friends(), *self._friends_in_macros()]
        self._declare_first_mentions()
        ahead = declared_ahead(self._statement, list(self._ahead), may_recede=False)
        if crossing is None or ahead is None:
            yield self._diagnostic(moving.anchor, CANNOT_CROSS)
            return
        edits = self._enclosed(crossing, ahead, [*self._edits, *more])
        yield Relocation(self._rule.id, variant.source.path, moving.anchor, tuple(edits))
        yield from dict.fromkeys(others)

    def _enclosed(self, crossing: Crossing, ahead: list[Edit], inner: list[Edit]) -> list[Edit]:
        start, end = self._statement.with_comments
        if not self._moving.is_enclosed:
            return [
                *(crossing.declaring_before(start, text, False) for text in self._imports),
                *ahead,
                *inner,
            ]
        imports = [Import(*crossing.declaring_inside(start, text)) for text in self._imports]
        behind = self._left_behind(crossing, end)
        left = scopes_only_around(self._old, self._rule.new[:-1])
        keeps_opener = ahead or any(
            needs_empty_block(self._moves, self._variant.source, each) for each in left
        )
        entering, leaving = crossing.entering(start, not keeps_opener), crossing.leaving(end, not behind)
        return [*ahead, entering, *imports, *inner, leaving, *behind]

    def _problem(self) -> str | None:
        statement, rule = self._statement, self._rule
        arms = self._variant.source.conditionals.at
        if arms(statement.with_comments[0]) != arms(statement.end - 1):
            return "This starts and ends in different #if arms, so it cannot be enclosed. Move it by hand."
        if self._moves.renamed(self._old) != self._old or self._moves.renamed(rule.new[:-1]) != rule.new[:-1]:
            return (
                "Another rule moves a namespace around {old} or {new}. Put the two rules in separate files."
            )
        if (operator := operator_taking(self._variant, self._moving.anchor)) and has_twin(operator):
            return (
                "Another namespace has this operator too, and calls could find both. Remove one of the two."
            )
        if self._has_unseen_enumerators():
            return "A macro or an #include makes enumerators that would not follow. Move it by hand."
        others = [name for name in statement.names if name.type != "operator_name"]
        if any(rule.old[-1] not in word_set(name.text) for name in others) and len(statement.names) > 1:
            listed = ", ".join(last_word(name).text for name in others)
            return f"This one statement declares {listed}. Split it, so that {{old}} can move alone."
        return None

    def _has_unseen_enumerators(self) -> bool:
        variant, body = self._variant, self._statement.unscoped_enum
        if body is None:
            return False
        starts = (
            word
            for word in words_in(variant.code, body.open, body.close)
            if variant.enclosing(word.start) == body.open and variant.previous_token(word.start)[0] in "{,"
        )
        return any(body.open < line.directive.start < body.close for line in variant.source.includes) or any(
            word.text in self._code.macros or variant.next_token(word.end)[0] == "(" for word in starts
        )

    def _keep_names(self) -> Iterator[Outcome]:
        for result in MovedCode(self._moves, self._moving).results():
            if isinstance(result, Edit):
                self._edits.append(result)
            elif not isinstance(result, Lost):
                yield result
            elif result.is_optional or self._is_needed_in_some_builds(result):
                yield from self._imported_where_declared(result.name) or [result.diagnostic]
            elif text := using_declaration(self._moves, self._rule, self._variant, result.name):
                self._imports[text] = None
            else:
                yield result.diagnostic

    def _is_needed_in_some_builds(self, lost: Lost) -> bool:
        """Then the builds without it could not import it. An operator's symbol may also mean another."""
        start = LookupContext(self._variant, self._statement.start)
        is_always_used = self._variant.source.conditionals.at(lost.diagnostic.offset) == start.arms
        return not (is_always_used and lost.name[-1].isidentifier()) and is_optional(start, lost.name)

    def _imported_where_declared(self, name: FullName) -> list[Outcome]:
        """A using-declaration right after each declaration is compiled in just the builds that have that."""
        moves, rule = self._moves, self._rule
        imports: list[Outcome] = []
        for declared in declaring_places(LookupContext(self._variant, self._statement.start), name):
            variant, position = declared.variant, declared.position
            if not moves.context.may_change(variant.source.path, rule):
                return []
            using = using_declaration(moves, rule, variant, name)
            edit = using and declared_after(rule.new[:-1], variant, position, using)
            if not edit:
                return []
            imports.append(Definition(rule.id, variant.source.path, position, (edit,)))
        return imports

    def _keep_friends(self) -> Iterator[Diagnostic]:
        for span in parameters_of_qualified_friends(self._statement):
            self._edits += self._qualified_arrivals(*span)
        for friend in friends_in(self._statement):
            home = friend.home(self._moves)
            if home == self._rule.new[:-1] or is_member(friend):
                continue
            if friend.is_definition:
                yield from self._hidden_friend(friend)
                continue
            declarations = redeclaration(self._moves, friend, self._statement)
            edit = qualifier_edit(self._moves, self._variant, friend.name.start, (*home, friend.word))
            if declarations is None or edit is None:
                yield self._diagnostic(friend.name.start, NEEDS_CLASS)
                continue
            self._ahead |= dict.fromkeys(declarations)
            self._edits += self._qualified_arrivals(friend.name.end, friend.declaration.end)
            rule = self._moves.by_old.get((*self._old, friend.word))
            if rule and not rule.keeps_scope:
                continue  # that rule writes the name
            self._edits.append(edit)
            using = using_declaration(self._moves, self._rule, self._variant, (*home, friend.word))
            if using and declarations and not friend.is_class:
                self._imports[using] = None  # calls may find it through the class alone

    def _qualified_arrivals(self, start: int, end: int) -> Iterator[Edit]:
        """GCC looks a friend's parameters up from its own namespace, and misses what moves with the class."""
        variant = self._variant
        for position, word in words_in(variant.code, start, end):
            is_bare = is_looked_up(variant, position, position + len(word)) and word != self._rule.old[-1]
            for binding in (
                self._code.lookup.resolve(variant, position, Spelling((word,)))[:1] if is_bare else ()
            ):
                new = destination(self._moves, binding)
                if new and new[:-1] == self._rule.new[:-1]:
                    yield from filter(None, [qualifier_edit(self._moves, variant, position, new)])

    def _hidden_friend(self, friend: Friend) -> Iterator[Diagnostic]:
        """A friend that is defined in the class goes with it, and a declaration outside would not."""
        if next(namesakes(friend, LookupContext(self._variant, len(self._variant.code))), None):
            message = (
                "This friend would go with {old}, and its other declarations would not. Give it a rule too."
            )
            yield self._diagnostic(friend.name.start, message)

    def _friends_in_macros(self) -> Iterator[Diagnostic]:
        variant, macros, statement = self._variant, self._code.macros, self._statement
        for position, word in words_in(variant.code, statement.start, statement.end):
            if word in macros:
                outputs = output_of(variant, position, word)
                is_befriending = any(names_bare_friend(output) for output in outputs)
            else:
                is_befriending = "FRIEND" in word.split("_") and macros.may_decorate(word)
            if is_befriending:
                message = "The macro may name a friend, which would be taken for one in {new}. Spell it out."
                yield self._diagnostic(position, message)

    def _declare_first_mentions(self) -> None:
        """`struct Impl* p;` declares `Impl` in the namespace around it, if nothing else has."""
        variant, statement = self._variant, self._statement
        friends = {friend.name.start for friend in friends_in(statement)}
        for position, word in words_in(variant.code, statement.start, statement.end):
            key = variant.previous_token(position)[0]
            if key not in TAGS or position in friends or variant.next_token(position + len(word))[0] == "::":
                continue
            bindings = self._code.lookup.at(
                LookupContext(variant, position + len(word)), Spelling((word,)), True
            )
            name = (*self._old, word)
            if name == self._rule.old or any(each.declaration for each in bindings):
                continue
            declared = self._code.index(word).members(self._old, self._code.visibility.everything)
            if any(each.kind is Kind.CLASS for each in declared):
                new = self._moves.renamed(name)
                self._ahead[new[:-1], f"{key} {new[-1]};"] = None
                edit = qualifier_edit(self._moves, variant, position, name) if new[:-1] == self._old else None
                self._edits += [edit] if edit and edit not in self._edits else []

    def _left_behind(self, crossing: Crossing, end: int) -> list[Edit]:
        moves, rule, variant, anchor = self._moves, self._rule, self._variant, self._moving.anchor
        if operator := operator_taking(variant, anchor):
            word, is_needed = operator.name, is_needed_behind(moves, rule, operator)
        else:
            word, is_needed = rule.new[-1], is_found_through_parameters(moves, rule, variant, anchor)
        using = f"using ::{written((*rule.new[:-1], word))};"
        return [crossing.declaring_outside(end, using)] if is_needed else []

    def _diagnostic(self, position: int, message: str) -> Diagnostic:
        return diagnostic(self._rule, self._variant.source, position, "definition", message)
