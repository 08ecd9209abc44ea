"""C++ name lookup. It returns every candidate, since `#if` arms and macro expansions can disagree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.cpp.declarations import DIRECTIVES, VALUES, Declaration, Kind
from kpsmigrate.cpp.declaring import declarations_of
from kpsmigrate.cpp.heads import BlockKind, defined_name_qualifier, head_of, namespace_of
from kpsmigrate.cpp.index import members_in
from kpsmigrate.cpp.names import FullName, Spelling, common_depth
from kpsmigrate.cpp.places import Place, place_at
from kpsmigrate.cpp.statements import declaration_end
from kpsmigrate.cpp.view import Block, View
from kpsmigrate.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase


class Meaning(NamedTuple):
    """One thing that a name can stand for. Given `namespace b = a; using T = b::S;`:

    `b::S` has the names b::S and a::S, and `T` has the name T and the trail T, b::S, a::S.
    """

    names: tuple[FullName, ...]  # none for a local, a template parameter or a member of one
    trail: tuple[FullName, ...]  # the names, then those that aliases lead to; the last is the thing's own
    declaration: Declaration | None  # None where no file declares it: it is assumed, or taken as global


OPAQUE = Meaning((), (), None)


class Lookup:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._targets: dict[Declaration, list[Meaning]] = {}
        self._bases: dict[Block, list[Meaning]] = {}
        self._sole: dict[tuple[View, FullName, Spelling, bool], tuple[list[Meaning], bool]] = {}
        self._in_any_header = cache(self._find_in_any_header)
        self._qualifiers: dict[tuple[View, int], tuple[list[Meaning], int]] = {}

    def resolve(
        self, view: View, position: int, spelling: Spelling, scope_only: bool = False
    ) -> list[Meaning]:
        """What a name means if written at a position. `scope_only` is for one that `::` follows."""
        return list(dict.fromkeys(self.meanings(view, position, spelling, scope_only)))

    def meanings(self, view: View, position: int, spelling: Spelling, scope_only: bool) -> Iterator[Meaning]:
        """As `resolve`, with repeats, for callers that can stop early."""
        if view.macro:
            yield from self._in_macro(view, position, spelling, scope_only)
        else:
            yield from self._at_site(view, position, (), spelling, scope_only)

    def resolve_full(self, view: View, position: int, name: FullName) -> list[Meaning]:
        return self.resolve(view, position, Spelling(name, rooted=True))

    def is_hidden(self, view: View, position: int, name: FullName) -> bool:
        """Whether a full name needs a leading `::` here, as `common::f` does where `cinn::common` exists."""
        head = Spelling(name[:1])
        meanings = self.meanings(view, position, head, scope_only=len(name) > 1)
        return any(head.words not in meaning.trail for meaning in meanings)

    def _in_macro(self, view: View, position: int, spelling: Spelling, scope_only: bool) -> Iterator[Meaning]:
        assert view.macro
        word, head_only = spelling.words[0], scope_only or len(spelling.words) > 1
        if view.macro.has_parameter(word):
            yield OPAQUE
            return
        place = place_at(view, position)
        if not spelling.rooted and (local := self._in_blocks(place, word, head_only)):
            yield from self._descend(place, local, spelling, scope_only)
            return
        inner = namespace_of(view, view.block_at(position))
        found = False
        for site in () if spelling.rooted else self._code.expansions.sites(view.macro, word, head_only):
            found = True
            yield from self._at_site(*site, inner, spelling, scope_only)
        for outer in () if found else view.source.views:
            if not inner and (
                sole := self._surveyed(outer, view.macro.directive.start, spelling, scope_only)
            ):
                yield from sole
                continue
            # Headers that come after the definition are read before any expansion.
            files = self._code.visibility.at(view.source, len(view.source.text))
            yield from self._in_file(
                Place(outer, view.macro.directive.start, place.arms, files, inner), spelling, scope_only
            )

    def _at_site(
        self, view: View, position: int, inner: FullName, spelling: Spelling, scope_only: bool
    ) -> list[Meaning]:
        sole = not inner and self._surveyed(view, position, spelling, scope_only)
        return sole or self._in_file(place_at(view, position)._replace(inner=inner), spelling, scope_only)

    def _surveyed(self, view: View, position: int, spelling: Spelling, scope_only: bool) -> list[Meaning]:
        """The meaning of a rule's name, where it does not depend on what the file includes."""
        namespace = namespace_of(view, view.block_at(position))
        key = view, namespace, spelling, scope_only
        if key not in self._sole:
            self._sole[key] = [], False
            self._sole[key] = self._sole_meaning(*key)
        meanings, has_inner_rival = self._sole[key]
        return [] if has_inner_rival and self.owners(view, position) else meanings

    def _sole_meaning(
        self, view: View, namespace: FullName, spelling: Spelling, scope_only: bool
    ) -> tuple[list[Meaning], bool]:
        """Also says whether an out-of-line definition could see another meaning."""
        code, words = self._code, spelling.words
        if words[0] not in code.assumed_by_word:
            return [], False
        head_only, around = scope_only or len(words) > 1, () if spelling.rooted else namespace
        scopes = code.survey.scopes_in_reach(view, around, words[0], head_only) or []
        enclosing = [scope for scope in scopes if len(scope) <= len(around)]
        if not enclosing or (*enclosing[0], *words) not in code.assumed:
            return [], False
        if any(d.kind is not Kind.NAMESPACE for word in words[1:] for d in members_in(view, word)):
            return [], False
        head = (*enclosing[0], words[0])
        for scope in enclosing[1:]:  # harmless if an alias of the innermost
            if not all(head in m.trail for m in self._in_any_header((*scope, words[0]), head_only)):
                return [], False
        meanings = self._in_any_header((*enclosing[0], *words), scope_only)
        return meanings if len(meanings) == 1 else [], len(enclosing) < len(scopes) and not spelling.rooted

    def _find_in_any_header(self, name: FullName, scope_only: bool) -> list[Meaning]:
        nowhere = Place(self._code.empty_view, 0, (), self._code.visibility.headers)
        return self._at(nowhere, Spelling(name, rooted=True), scope_only)

    def _in_file(self, place: Place, spelling: Spelling, scope_only: bool) -> list[Meaning]:
        """A header also sees what its includers read before it, which matters only if some header could."""
        own = self._at(place, spelling, scope_only)
        path = place.view.source.path
        if not is_header(path) or place.view.source.fragment:
            return own
        visibility = self._code.visibility
        declared = [meaning for meaning in own if meaning.declaration]
        if declared and all(
            d.declaration and d.declaration.is_local and d.declaration.view is place.view for d in declared
        ):
            return own
        others = self._at(
            place._replace(files=visibility.headers & ~visibility.bit(path)), spelling, scope_only
        )
        if {meaning.trail for meaning in others} == {meaning.trail for meaning in own} and (
            declared or own[0].trail[-1:] != (spelling.words,)
        ):
            return own if declared else others
        return declared + self._at(
            place._replace(files=place.files | visibility.preceding(path)), spelling, scope_only
        )

    def _at(self, place: Place, spelling: Spelling, scope_only: bool) -> list[Meaning]:
        word, head_only = spelling.words[0], scope_only or len(spelling.words) > 1
        if spelling.rooted:
            heads = self._member(place, Meaning(((),), ((),), None), word, head_only)
        else:
            heads = self._in_blocks(place, word, head_only) or self._in_namespaces(place, word, head_only)
        return self._descend(place, heads, spelling, scope_only)

    def _descend(
        self, place: Place, meanings: list[Meaning], spelling: Spelling, scope_only: bool
    ) -> list[Meaning]:
        for number, word in enumerate(spelling.words[1:], 2):
            only = scope_only or number < len(spelling.words)
            meanings = [inner for outer in meanings for inner in self._member(place, outer, word, only)]
        return meanings

    def _in_blocks(self, place: Place, word: str, scope_only: bool) -> list[Meaning]:
        """Locals, template parameters, and the members of enclosing classes and their bases."""
        view, position = place.view, place.position
        block = innermost = view.block_at(position)
        candidates = declarations_of(view, word).around(position)
        visible = [
            d
            for d in candidates
            # Outside its functions' bodies, a class sees only the members above.
            if place.sees(d)
            and not (scope_only and d.kind in VALUES)
            and not (d.of_class and d.start == innermost.open and _not_yet_declared(d, position))
        ]
        inherited: list[Meaning] = []
        while block.parent and not (visible and visible[0].start >= block.open):
            head = head_of(view, block)
            if head.kind is BlockKind.CLASS and head.bases and self._could_be_inherited(place, word):
                inherited = self._inherited(place, view, block, word, scope_only, set())
            if inherited or head.kind is BlockKind.NAMESPACE:
                break
            block = block.parent
        if inherited:
            return inherited
        for count in range(1, len(visible) + 1):
            if place.is_sure_of(visible[:count]):
                return self._meanings_of(visible[:count])
        outer = self._in_namespaces(place, word, scope_only) if visible and not view.macro else []
        return self._meanings_of(visible) + [meaning for meaning in outer if meaning.declaration]

    def _could_be_inherited(self, place: Place, word: str) -> bool:
        own = declarations_of(place.view, word).of_classes
        return bool(own) or self._code.index(word).has_class_members(place.files)

    def _in_namespaces(self, place: Place, word: str, scope_only: bool) -> list[Meaning]:
        scope = namespace_of(place.view, place.view.block_at(place.position)) + place.inner
        if self._is_declared_elsewhere(place, word, scope):
            for owner in self.owners(place.view, place.position):
                if not owner.trail:
                    continue
                scope = owner.trail[-1]
                for depth in range(len(scope), 0, -1):  # the class, then those that it is nested in
                    outer = self._member(
                        place, OPAQUE._replace(trail=(scope[: depth - 1],)), scope[depth - 1], True
                    )
                    classes = [m for m in outer if m.declaration and m.declaration.kind is Kind.CLASS]
                    if members := [
                        m for c in classes for m in self._declared_member(place, c, word, scope_only, set())
                    ]:
                        return members
        nominated = self._nominated(place, scope)
        levels = [
            [(scope[:depth],), *(trail for trail, level in nominated if level == depth)]
            for depth in range(len(scope), -1, -1)
        ]
        found: list[Meaning] = []
        hiders: list[Declaration] = []
        for level in levels:
            declared = [(trail, d) for trail in level for d in self._declared(place, trail, word, scope_only)]
            if declared and hiders and place.is_sure_of(hiders):
                break
            if declared:
                hiders = [declaration for _, declaration in declared]
                found += (m for trail, d in declared for m in self._meanings_of([d], _joined(trail, word)))
        if found:
            return found
        assumed = (_joined(trail, word) for level in levels for trail in level)
        names = next((names for names in assumed if not self._code.assumed.isdisjoint(names)), ((word,),))
        return [Meaning(names, names, None)]

    def _is_declared_elsewhere(self, place: Place, word: str, scope: FullName) -> bool:
        """If not, it is needless to find out which class an out-of-line definition belongs to."""
        scopes = self._code.index(word).scopes(place.files)
        scopes += (declaration.scope or () for declaration in members_in(place.view, word))
        scopes += (name[:-1] for name in self._code.assumed_by_word.get(word, ()))
        return any(other != scope[: len(other)] for other in scopes)

    def owners(self, view: View, position: int) -> list[Meaning]:
        """The class or namespace `A` of the definition `void A::f() { ... }` around a position."""
        block = view.block_at(position)
        anchor = position
        while block.parent and head_of(view, block).kind is not BlockKind.NAMESPACE:
            anchor, block = block.open, block.parent
        while (opening := view.enclosing(anchor)) > block.open:
            anchor = opening
        start = view.statement_start(anchor)
        if (view, start) not in self._qualifiers:
            self._qualifiers[view, start] = [], 0
            end = declaration_end(view, start)
            end = view.opening(end) if view.code[end : end + 1] == "}" else end
            if qualifier := defined_name_qualifier(view, start, min(end, start + 4000)):
                spelling, at, after = qualifier
                self._qualifiers[view, start] = self.resolve(view, at, spelling, scope_only=True), after
        owners, after = self._qualifiers[view, start]
        return owners if position >= after else []

    def _nominated(self, place: Place, scope: FullName) -> list[tuple[tuple[FullName, ...], int]]:
        """The namespaces that using-directives bring in, each with the depth at which its names appear."""
        local = declarations_of(place.view, DIRECTIVES).around(place.position)
        pending = [(d, scope) for d in local if place.sees(d)]
        pending += (
            (d, scope[:n]) for n in range(len(scope) + 1) for d in place.members(scope[:n], DIRECTIVES)
        )
        nominated: dict[tuple[tuple[FullName, ...], int], None] = {}
        for directive, holder in pending:
            for trail in (meaning.trail for meaning in self.targets(directive) if meaning.trail):
                key = trail, common_depth(holder, trail[-1])
                if key not in nominated:
                    nominated[key] = None
                    pending += ((inner, holder) for inner in place.members(trail[-1], DIRECTIVES))
        return list(nominated)

    def _declared(
        self, place: Place, trail: Iterable[FullName], word: str, scope_only: bool
    ) -> list[Declaration]:
        found = [declaration for scope in trail for declaration in place.members(scope, word)]
        return [d for d in found if d.kind not in VALUES] if scope_only else found

    def _member(self, place: Place, owner: Meaning, word: str, scope_only: bool) -> list[Meaning]:
        names = _joined(owner.trail, word)
        return self._declared_member(place, owner, word, scope_only, set()) or [Meaning(names, names, None)]

    def _declared_member(
        self, place: Place, owner: Meaning, word: str, scope_only: bool, visited: set[FullName]
    ) -> list[Meaning]:
        if not owner.trail or owner.trail[-1] in visited:
            return []
        scope, names = owner.trail[-1], _joined(owner.trail, word)
        visited.add(scope)
        if declared := self._declared(place, owner.trail, word, scope_only):
            return self._meanings_of(declared, names)
        nominated = (
            meaning for directive in place.members(scope, DIRECTIVES) for meaning in self.targets(directive)
        )
        found = [
            m for other in nominated for m in self._declared_member(place, other, word, scope_only, visited)
        ]
        if scope and self._could_be_inherited(place, word):
            for definition in place.members(scope[:-1], scope[-1]):
                if definition.kind is Kind.CLASS and definition.body:
                    found += self._inherited(
                        place, definition.view, definition.body, word, scope_only, visited
                    )
        return [Meaning(_unique(names + m.names), _unique(names + m.trail), m.declaration) for m in found]

    def _inherited(
        self, place: Place, view: View, body: Block, word: str, scope_only: bool, visited: set[FullName]
    ) -> list[Meaning]:
        bases = self.bases(view, body)
        return [
            found for base in bases for found in self._declared_member(place, base, word, scope_only, visited)
        ]

    def inherited(self, view: View, body: Block, word: str) -> list[Meaning]:
        """What the bases of a class declare under a name."""
        return self._inherited(place_at(view, body.open), view, body, word, False, set())

    def bases(self, view: View, body: Block) -> list[Meaning]:
        """The bases of a class that lookup enters, which those that depend on a template parameter are not."""
        if body not in self._bases:
            self._bases[body] = []
            head = head_of(view, body)
            named = [
                spelling
                for spelling, arguments in head.bases
                if spelling and not _depends(view, body, arguments)
            ]
            self._bases[body] = [
                m for base in named for m in self.resolve(view, head.start, base, scope_only=True)
            ]
        return self._bases[body]

    def _meanings_of(
        self, declarations: list[Declaration], spelled: tuple[FullName, ...] = ()
    ) -> list[Meaning]:
        meanings: dict[tuple[FullName, ...] | Declaration, Meaning] = {}
        for declaration in declarations:
            scopes = (scope for scope in (declaration.enum_scope, declaration.scope) if scope is not None)
            names = _unique(spelled + _joined(scopes, declaration.name))
            for target in self.targets(declaration) or [OPAQUE]:
                trail = _unique(names + target.trail)
                meanings.setdefault(trail or declaration, Meaning(names, trail, declaration))
        return list(meanings.values())

    def targets(self, declaration: Declaration) -> list[Meaning]:
        """What an alias, a using-declaration or a using-directive names."""
        if declaration.target is None:
            return []
        if declaration not in self._targets:
            self._targets[declaration] = []  # aliases can form a circle
            scope_only = declaration.kind is not Kind.USING
            view, position = declaration.view, declaration.position
            self._targets[declaration] = self.resolve(view, position - 1, declaration.target, scope_only)
        return self._targets[declaration]


def _not_yet_declared(member: Declaration, position: int) -> bool:
    return position < member.position or (
        member.kind in (Kind.ALIAS, Kind.USING) and ";" not in member.view.code[member.position : position]
    )


def _depends(view: View, body: Block, arguments: tuple[str, ...]) -> bool:
    around = (d for word in arguments for d in declarations_of(view, word).around(body.open))
    return any(d.scope is None and d.kind in (Kind.TYPE_PARAMETER, Kind.CONSTANT) for d in around)


def _joined(scopes: Iterable[FullName], word: str) -> tuple[FullName, ...]:
    return tuple((*scope, word) for scope in scopes)


def _unique(names: tuple[FullName, ...]) -> tuple[FullName, ...]:
    """Keeps the last of each, so that a thing's own name stays at the end."""
    return tuple(dict.fromkeys(names[::-1]))[::-1] if len(names) > 1 else names
