"""Keeping the meaning of the names in code whose enclosing namespaces change."""

from collections.abc import Iterator
from functools import cache

from kpsmigrate.core.edits import Edit, Span
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.directives import is_pragma_operand
from kpsmigrate.cpp.preprocess.lexer import lex_directive, word_set, words_in
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.linkage import is_in_unnamed_namespace
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import Use, call_around
from kpsmigrate.cpp.semantics.macro_output import output_of
from kpsmigrate.cpp.semantics.macro_reach import reach_of
from kpsmigrate.cpp.semantics.operators import Operator
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, words_after, written
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.statements import in_initialiser_list
from kpsmigrate.kinds.name.departures import Departure, Lost
from kpsmigrate.kinds.name.lost_operators import named_operators, operators_before, used_operators
from kpsmigrate.kinds.name.moves import Moves, scopes_only_around
from kpsmigrate.kinds.name.relocation.optional import has_fallback, is_optional
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import TAGS
from kpsmigrate.kinds.name.spelling import qualifier_edit

_NO_FUNCTIONS = (Kind.NAMESPACE, Kind.CLASS, Kind.ALIAS, Kind.CONSTANT, Kind.FIELD)


def qualify_inside(
    moves: Moves, rule: NameRule, variant: Variant, start: int, end: int
) -> tuple[list[Edit], list[Diagnostic]]:
    """For code of a namespace that moves."""
    gained = [
        scope
        for scope in moves.gained_scopes(rule.old)
        if scope != rule.new or variant.source.codebase.declarations_in_root(scope, variant.source)
    ]
    departure = Departure(
        moves, rule, variant, (start, end), scopes_only_around(rule.old[:-1], rule.new), gained
    )
    return _edits_and_diagnostics(departure)


def qualify_parameters(
    moves: Moves, rule: NameRule, variant: Variant, span: Span
) -> tuple[list[Edit], list[Diagnostic]]:
    """For a friend function that moves. GCC looks its parameters up from the function's namespace."""
    lost = scopes_only_around(namespace_at(variant, span[0]), rule.new)
    return _edits_and_diagnostics(Departure(moves, rule, variant, span, lost, []))


def _edits_and_diagnostics(departure: Departure) -> tuple[list[Edit], list[Diagnostic]]:
    edits: list[Edit] = []
    diagnostics: dict[int, Diagnostic] = {}  # one for each place, however many names its macro has
    for result in Qualifier(departure).results():
        if isinstance(result, Edit):
            edits.append(result)
        else:
            found = result.diagnostic if isinstance(result, Lost) else result
            diagnostics.setdefault(found.offset, found)
    return edits, list(diagnostics.values())


class Qualifier:
    def __init__(self, departure: Departure) -> None:
        self._departure = departure
        self._variant, self._code, self._moves = departure.variant, departure.code, departure.moves
        self._imported_until: dict[str, int] = {}  # by a macro such as `#define USE(f) using std::f`
        self._used_macros: dict[Macro, int] = {}
        self._harmless_macros: set[str] = set()

    def results(self) -> Iterator[Edit | Lost | Diagnostic]:
        departure, variant = self._departure, self._variant
        if not (departure.lost or departure.gained) or variant.macro:
            return
        yield from self._lost_directives()
        for position, word in words_in(variant.code, *departure.span):
            if word in self._code.macros and self._may_expand(word, position):
                if word not in self._harmless_macros and is_reference(variant, position, word):
                    yield from self._in_macro(word, position)
            elif departure.is_listed(word) and position > self._imported_until.get(word, -1):
                yield from filter(None, [self._qualified(word, position)])
        yield from self._undeclared_names()
        yield from self._in_pragmas()
        operators = self._operators()
        yield from named_operators(departure, operators)
        yield from used_operators(departure, operators, self._used_macros)

    def _may_expand(self, word: str, position: int) -> bool:
        """A word of the namespace may also be the name of a macro that is out of sight, or not called."""
        if not self._departure.is_listed(word):
            return True
        is_called = self._variant.next_token(position + len(word))[0] == "("
        active = self._code.macros.active(word, self._variant.source, position)
        return any(is_called or macro.parameters is None for macro in active)

    def _operators(self) -> list[Operator]:
        """Those that only one of the two places finds."""
        return operators_before(self._departure, self._departure.lost + self._departure.gained)

    def _undeclared_names(self) -> Iterator[Edit | Lost | Diagnostic]:
        """Lookup does not know what a macro declares."""
        variant, library, span = self._variant, standard_library(), self._departure.span
        words = {
            word
            for word in filter(self._may_be_undeclared, word_set(variant.code[slice(*span)]))
            if not (word in self._code.macros or word in library.global_names or word == "std")
        }
        home_of = cache(self._home_of)
        for position, word in words_in(variant.code, *span) if words else ():
            if word not in words or not self._is_undeclared(word, position):
                continue
            if not (home := home_of(word)):
                yield from self._of_outside_macro(word, position)
                continue
            uses = {role.use for role in self._code.arguments.roles(variant, position, position + len(word))}
            edit = None if uses else qualifier_edit(self._moves, variant, position, (*home, word))
            if not uses or Use.PLAIN in uses:
                yield edit or self._departure.lost_name(position, (*home, word), "This means")

    def _may_be_undeclared(self, word: str) -> bool:
        return bool(self._departure.generated_home(word) or self._departure.outside_call_for(word))

    def _of_outside_macro(self, word: str, position: int) -> Iterator[Diagnostic]:
        """Another call of that macro does not look its argument up."""
        call, around = self._departure.outside_call_for(word), call_around(self._variant, position)
        if call and not (around and around.name == call.macro):
            fact = f"{call.macro} may declare this in {written(call.namespace)}, which {{new}} does not see."
            yield self._departure.diagnostic(position, f"{fact} Qualify it by hand.")

    def _home_of(self, word: str) -> FullName | None:
        return self._departure.generated_home(word)

    def _is_undeclared(self, word: str, position: int) -> bool:
        variant = self._variant
        if not is_reference(variant, position, word) or variant.previous_token(position)[0] in TAGS:
            return False
        if position in declarations_of(variant, word).by_position:
            return False
        bindings = self._code.lookup.resolve(variant, position, Spelling((word,)))
        return not any(each.declaration or each.names != ((word,),) for each in bindings)

    def _in_pragmas(self) -> Iterator[Edit | Lost]:
        """As in `#pragma unroll kCount` and `#pragma omp parallel num_threads(count)`."""
        departure, variant, text = self._departure, self._variant, self._variant.source.text
        for line in variant.source.pragmas:
            is_inside = departure.span[0] < line.start < departure.span[1]
            code = lex_directive(text[line.operand : line.end]).code if is_inside else ""
            for start, word in words_in(code, 0, len(code)):
                at = line.operand + start
                is_bare = not code[:start].rstrip().endswith("::") and is_pragma_operand(text, line, at)
                for binding in (
                    departure.changing((word,), at)[:1] if is_bare and departure.is_listed(word) else ()
                ):
                    name = binding.names[-1]
                    yield qualifier_edit(self._moves, variant, at, name) or departure.lost_name(
                        at, name, "This means"
                    )

    def _lost_directives(self) -> Iterator[Lost | Diagnostic]:
        """Nobody knows what a namespace from outside the root holds."""
        departure = self._departure
        message = "This leaves the reach of a using-directive around {old}. Repeat that here if needed."
        for directive in (
            each for scope in departure.lost for each in departure.end.members(scope, DIRECTIVES)
        ):
            for target in self._code.lookup.targets(directive):
                if not (target.declaration or any(map(self._code.declares, target.names))):
                    found = departure.diagnostic(departure.span[0], message)
                    yield Lost((*target.alias_chain[-1], DIRECTIVES), found) if target.alias_chain else found

    def _qualified(self, word: str, position: int) -> Edit | Lost | Diagnostic | None:
        departure, variant, end = self._departure, self._variant, position + len(word)
        if not is_reference(variant, position, word):
            return None
        declared = declarations_of(variant, word).by_position.get(position)
        if declared and declared.kind is not Kind.SPECIALISATION:
            return None
        changing = departure.changing((word, *words_after(variant, end)), position, end)
        if not changing:
            return None
        name, roles = changing[0].names[-1], self._code.arguments.roles(variant, position, end)
        if any(
            role.use is Use.QUALIFIED and role.body and "using" in word_set(role.body.code) for role in roles
        ):
            self._imported_until[word] = variant.block_at(position).close
            return None
        uses = {role.use for role in roles}
        if uses and uses <= {Use.MEMBER, Use.STRING}:
            return None
        # An includer may declare it, where another leaves it to the C library.
        is_standard = word in standard_library().global_names
        if declared or (len(name) > 1 and is_standard and not departure.end.members(name[:-1], word)):
            return departure.lost_name(position, name, "This means").diagnostic
        if self._has_hidden_overload(name, changing):
            message = f"A qualifier would hide some overloads of {word}. Bring them into one namespace first."
            return departure.diagnostic(position, message)
        if _are_rivals(changing):
            message = f"`{word}` has several meanings here, and a qualifier would pick one. Edit it by hand."
            return departure.diagnostic(position, message)
        if _may_be_optional(changing[0]) and has_fallback(LookupContext(variant, position), name):
            lost = departure.optional_name(position, name, "This means")
            return lost if len({each.names[-1] for each in changing}) == 1 else lost.diagnostic
        if _is_destructor(variant, position):  # `~a::T` is no name
            is_found = _is_class_name(changing[0]) or _before_tilde(variant, position) == "::"
            return None if is_found else departure.lost_name(position, name, "This means")
        if not uses <= {Use.PLAIN, Use.STRING}:
            return self._as_argument(position, name, uses)
        return self._plainly_qualified(position, changing[0])

    def _has_hidden_overload(self, name: FullName, changing: list[Binding]) -> bool:
        """`n::f` stops at the `f` of `n` itself. A bare `f` also finds unnamed and nominated namespaces."""
        if all(each.declaration and each.declaration.kind in _NO_FUNCTIONS for each in changing):
            return False
        declared = (
            *self._departure.end.members(name[:-1], name[-1]),
            *(each.declaration for each in changing),
        )
        functions = [each for each in declared if each and each.kind is Kind.FUNCTION]
        are_unnamed = {is_in_unnamed_namespace(f.variant, f.variant.block_at(f.position)) for f in functions}
        is_called_alike = len({each.names[-1] for each in changing}) == 1
        return bool(functions) and (len(are_unnamed) > 1 or not is_called_alike)

    def _as_argument(self, position: int, name: FullName, uses: set[Use]) -> Lost | None:
        """For a word that a macro pastes, declares or qualifies."""
        return self._departure.lost_name(position, name, "This means")

    def _plainly_qualified(self, position: int, binding: Binding) -> Edit | Lost | None:
        edit = qualifier_edit(self._moves, self._variant, position, binding.names[-1])
        return edit or self._departure.lost_name(position, binding.names[-1], "This means")

    def _in_macro(self, name: str, position: int) -> Iterator[Lost]:
        departure, table = self._departure, self._code.macros
        active = table.active(name, self._variant.source, position)
        names: dict[FullName, str] = {}
        namesakes: dict[str, None] = {}  # as in `#if DEBUG void Log(); #else #define Log() #endif`
        for reach in map(reach_of, active):
            self._used_macros = dict.fromkeys(reach.macros, position) | self._used_macros
            names |= {
                each: macro.name for each, macro in reach.free_names.items() if departure.is_listed(each[0])
            }
            namesakes |= {macro.name: None for macro in reach.macros if departure.is_listed(macro.name)}
        if any(map(departure.may_paste, active)):
            names |= {each: name for each in self._pasted_names(name, position) if each not in names}
        elif not (names or namesakes) and len(active) == table.count(name):
            self._harmless_macros.add(name)
        has_versions = any(table.count(macro.name) > 1 for each in active for macro in reach_of(each).macros)
        place = LookupContext(self._variant, position)
        for spelled, holder in names.items():
            for binding in departure.changing(spelled, position)[:1]:
                meant = binding.names[-1]
                may_lack = _may_be_optional(binding) and (
                    has_fallback(place, meant) or (has_versions and is_optional(place, meant))
                )
                lost = departure.optional_name if may_lack else departure.lost_name
                yield lost(position, meant, f"The macro {holder} names")
        for word in namesakes:
            for binding in departure.changing((word,), position)[:1]:
                yield departure.optional_name(position, binding.names[-1], f"`{word}` means")

    def _pasted_names(self, name: str, position: int) -> Iterator[FullName]:
        for output in output_of(self._variant, position, name, self._departure.may_paste):
            for at in sorted(output.pasted):
                word = output.next_token(at)[0]
                if self._departure.is_listed(word) and is_reference(output, at, word):
                    yield (word, *words_after(output, at + len(word)))


def is_reference(variant: Variant, position: int, word: str) -> bool:
    return is_looked_up(variant, position, position + len(word)) or in_initialiser_list(variant, position)


def _may_be_optional(binding: Binding) -> bool:
    """False if the declaration that lookup found is there in every build. That spares a search for others."""
    found = binding.declaration
    return found is None or bool(found.arms) or (*(found.scope or ()), found.name) != binding.names[-1]


def _are_rivals(bindings: list[Binding]) -> bool:
    """Whether they differ in both name and meaning, as `#if` arms and includers can bring about."""
    names, meanings = {each.names[-1] for each in bindings}, {each.alias_chain[-1:] for each in bindings}
    return len(names) > 1 and len(meanings) > 1


def _is_destructor(variant: Variant, position: int) -> bool:
    follows_tilde = variant.previous_token(position)[0] == "~"
    return follows_tilde and _before_tilde(variant, position) in (".", "->", "::")


def _before_tilde(variant: Variant, position: int) -> str:
    return variant.previous_token(variant.previous_token(position)[1])[0]


def _is_class_name(binding: Binding) -> bool:
    """An object's class knows its own name, and no alias of it."""
    declared = binding.declaration
    if declared is None or declared.kind is not Kind.CLASS:
        return False
    variant, position = declared.variant, declared.position
    return "enum" not in word_set(variant.code[variant.statement_start(position) : position])
