"""Code whose enclosing namespaces change, and which of its words would mean something else for that."""

from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.core.outcomes import Diagnostic
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.generated_names import GeneratedNames, OutsideCall, generated_in_headers
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_reach import reach_of
from kpsmigrate.cpp.semantics.rosters import Roster, roster_of, roster_of_headers
from kpsmigrate.cpp.syntax.heads import head_of, namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, starts_with, token_after_name, written
from kpsmigrate.kinds.name.moves import Moves, diagnostic, scopes_only_around
from kpsmigrate.kinds.name.relocation.selection import destination
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.workspace.tree import is_header


class Lost(NamedTuple):
    """A name that cannot be qualified where it stands. A using-declaration could keep it in sight."""

    name: FullName
    diagnostic: Diagnostic
    is_optional: bool = False  # only some builds mean it, so only its own `#if` arms can name it


class Departure:
    """A span of code that leaves the `lost` namespaces and enters the `gained` ones."""

    def __init__(
        self,
        moves: Moves,
        rule: NameRule,
        variant: Variant,
        span: Span,
        lost: list[FullName],
        gained: list[FullName],
    ) -> None:
        self.moves, self.rule, self.variant, self.span = moves, rule, variant, span
        self.code = variant.source.codebase
        self.end = LookupContext(variant, span[1])
        self.lost = self._with_nominated(lost)
        self.gained = [scope for scope in self._with_nominated(gained) if scope not in self.lost]
        self.is_listed = cache(self._find_listed)
        self.may_paste = cache(self._find_may_paste)
        self._only_meaning = cache(self._find_only_meaning)
        self._rosters_around = cache(self._find_rosters_around)
        self._inherits = cache(self._find_inherits)

    def _with_nominated(self, namespaces: list[FullName]) -> list[FullName]:
        scopes = list(namespaces)
        for scope in scopes:
            targets = (
                m for each in self.end.members(scope, DIRECTIVES) for m in self.code.lookup.targets(each)
            )
            nominated = {target.alias_chain[-1] for target in targets if target.alias_chain}
            scopes += sorted(nominated.difference(scopes, [self.rule.old]))
        return scopes

    def lost_name(self, position: int, name: FullName, fact: str) -> Lost:
        message = f"{fact} {written(name)}, which it will not find from {{new}}. Qualify it by hand."
        return Lost(name, self.diagnostic(position, message))

    def optional_name(self, position: int, name: FullName, fact: str) -> Lost:
        message = f"{fact} {written(name)} in some builds, and will not from {{new}}. Edit it by hand."
        return Lost(name, self.diagnostic(position, message), is_optional=True)

    def diagnostic(self, position: int, message: str) -> Diagnostic:
        return diagnostic(self.rule, self.variant.source, position, "lost-scope", message)

    def _rosters(self, scopes: list[FullName]) -> list[Roster]:
        own = [roster_of(variant, scope) for variant in self._parts_of_unit for scope in scopes]
        return own + [roster_of_headers(self.code, scope) for scope in scopes]

    @cached_property
    def _parts_of_unit(self) -> list[Variant]:
        """The code that the rosters of headers lack: a unit, and what it includes inside a namespace."""
        source = self.variant.source
        if is_header(source.path):
            return []
        paths = (path for at, path in zip(*source.included, strict=True) if namespace_at(self.variant, at))
        return [self.variant, *(each for path in paths for each in self.code.source_file(path).variants)]

    @cached_property
    def _changing_rosters(self) -> list[Roster]:
        return self._rosters(self.lost + self.gained)

    def _find_listed(self, word: str) -> bool:
        """Whether a lost or gained namespace declares a word in any header, or in this file."""
        return word in self.code.assumed_by_word or any(each.members(word) for each in self._changing_rosters)

    def generated_home(self, word: str) -> FullName | None:
        """The innermost lost namespace in which a macro in sight declares a word."""
        for scope, names in self._generated:
            if any(map(self._sees, names.files_declaring(word))):
                return scope
        return None

    def outside_call_for(self, word: str) -> OutsideCall | None:
        """One in a lost namespace that may declare a word."""
        calls = (call for _, names in self._generated for call in names.outside_calls_for(word))
        return next((call for call in calls if self._sees(call.path)), None)

    def _sees(self, path: str) -> bool:
        return path == self.variant.source.path or bool(self.code.visibility.bit(path) & self.end.files)

    @cached_property
    def _generated(self) -> list[tuple[FullName, GeneratedNames]]:
        units = [] if is_header(self.variant.source.path) else [self.variant.source]
        return [
            (scope, names)
            for scope in reversed(self.lost)
            for names in (GeneratedNames(scope, units), generated_in_headers(self.code, scope))
        ]

    def _find_may_paste(self, macro: Macro) -> bool:
        """Whether it may make such a word."""
        return any(
            roster.has_affixes(*each) for each in reach_of(macro).affixes for roster in self._changing_rosters
        )

    def changing(self, spelled: FullName, position: int, end: int | None = None) -> list[Binding]:
        """What the first word of a name means now and would not mean after the move.

        `end` is where that word ends, if it stands at the position itself and not in a macro.
        """
        word = spelled[0]
        bindings = self._only_meaning(word, namespace_at(self.variant, position))
        if not (bindings and self._is_outside_classes(word, position)):
            if not self._may_be_in_sight(word, position):
                return []
            is_scope = len(spelled) > 1 or (
                end is not None and token_after_name(self.variant, end)[0] == "::"
            )
            bindings = self.code.lookup.resolve(self.variant, position, Spelling((word,)), is_scope)
        if len(bindings) > 1 and len(spelled) > 1:
            bindings = [each for each in bindings if self._has_member(each, spelled[1])] or bindings
        return [binding for binding in bindings if self._would_change(binding, spelled, position)]

    def _has_member(self, scope: Binding, word: str) -> bool:
        """A header's `io::File` cannot mean another `io` that its includers have, if that has no `File`."""
        index, files = self.code.index(word), self.code.visibility.everything
        return any(index.members(name, files) for name in scope.alias_chain)

    def _is_outside_classes(self, word: str, position: int) -> bool:
        """Whether only namespaces can give a word its meaning there."""
        variant = self.variant
        if any(any(declarations_of(variant, each).around(position)) for each in (word, DIRECTIVES)):
            return False
        return not self._inherits(variant.block_at(position)) and not self.code.lookup.owners(
            variant, position
        )

    def _find_inherits(self, block: Block) -> bool:
        has_bases = head_of(self.variant, block).bases and self.code.lookup.qualified.bases_of(
            self.variant, block
        )
        return bool(has_bases) or (block.parent is not None and self._inherits(block.parent))

    def _find_only_meaning(self, word: str, namespace: FullName) -> list[Binding]:
        """That in a lost namespace, if no nearer one has the word. Lookup would index all classes for it."""
        if word in self.code.assumed_by_word or word in standard_library().global_names:
            return []
        declared = [each for roster in self._rosters_around(namespace) for each in roster.members(word)]
        homes = {each.scope for each in declared}
        if len(homes) != 1 or homes.pop() not in self.lost:
            return []
        return self.code.lookup.qualified.bindings_of(self._in_sight(declared))

    def _find_rosters_around(self, namespace: FullName) -> list[Roster]:
        nearer = self._with_nominated(scopes_only_around(namespace, self.rule.new))
        return self._rosters(list(dict.fromkeys((*nearer, *self.lost, *self.gained))))

    def _in_sight(self, declared: list[Declaration]) -> list[Declaration]:
        """A header need not include what it uses."""
        source, visibility = self.variant.source, self.code.visibility
        start = LookupContext(self.variant, self.span[0])
        others = visibility.of(each.variant.source.path for each in declared) & ~visibility.bit(source.path)
        files = start.files & others or (
            visibility.preceding(source.path, others) if is_header(source.path) else 0
        )
        return [
            each
            for each in declared
            if (
                start.sees(each)
                if each.variant is self.variant
                else visibility.bit(each.variant.source.path) & files
            )
        ]

    def _may_be_in_sight(self, word: str, position: int) -> bool:
        if any(self._declares(scope, word) for scope in self.lost) or self._gaining(word):
            return True
        if not is_header(self.variant.source.path) or any(
            declarations_of(self.variant, word).around(position)
        ):
            return False
        is_elsewhere = any(roster_of_headers(self.code, scope).members(word) for scope in self.lost)
        return is_elsewhere and not self.end.members(self.rule.old, word)

    def may_gain(self, word: str) -> bool:
        """Whether a namespace that the code enters has a word, or gets it from another rule."""
        arriving = (rule.new[:-1] for rule in self.moves.rules if rule.new[-1] == word)
        return bool(self._gaining(word)) or any(each in self.gained for each in arriving)

    def _gaining(self, word: str) -> list[FullName]:
        """The gained namespaces that have a word here, or in a header that is read before this one."""
        return [
            each for each in self.gained if self._declares(each, word) or self._is_read_before(each, word)
        ]

    def _is_read_before(self, scope: FullName, word: str) -> bool:
        path, visibility = self.variant.source.path, self.code.visibility
        declared = roster_of_headers(self.code, scope).members(word) if is_header(path) else []
        files = visibility.of(each.variant.source.path for each in declared) & ~visibility.bit(path)
        return bool(files and visibility.preceding(path, files))

    def _declares(self, scope: FullName, word: str) -> bool:
        if (*scope, word) in self.code.assumed:
            return True
        return any(each.members(word) for each in self._rosters([scope])) and bool(
            self.end.members(scope, word)
        )

    def _would_change(self, binding: Binding, spelled: FullName, position: int) -> bool:
        declared, word = binding.declaration, spelled[0]
        if not binding.names or (declared and declared.is_local):
            return False
        if starts_with(binding.names[-1], self.rule.old) or self._is_rewritten(binding, spelled, position):
            return False
        if binding.names[-1][:-1] in self.lost:
            return True
        meant = set(map(self.moves.renamed, binding.alias_chain))
        is_known = declared is not None or word == "std" or word in standard_library().global_names
        return is_known and any((*scope, word) not in meant for scope in self._gaining(word))

    def _is_rewritten(self, binding: Binding, spelled: FullName, position: int) -> bool:
        """Whether some rule writes the name in full anyway."""
        rest = spelled[1:]
        longer = ((*name, *rest[:count]) for name in binding.alias_chain for count in range(1, len(rest) + 1))
        if any(rule and not rule.keeps_scope for rule in map(self.moves.by_old.get, longer)):
            return True
        # Only lookup can follow `a::T` through a directive or an inline namespace, or to an enumerator.
        counts = range(2, len(spelled) + 1) if len(self.moves.leaving_words) > 1 else ()
        spellings = (Spelling(spelled[:count]) for count in counts)
        members = (m for each in spellings for m in self.code.lookup.resolve(self.variant, position, each))
        return any(destination(self.moves, each) for each in chain([binding], members))
