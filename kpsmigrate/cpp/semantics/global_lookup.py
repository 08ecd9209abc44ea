"""What a word means in all headers together.

Working out which headers a file includes costs more than all the rest of a lookup. It is needless
where a rule's name would have one meaning even if the file included every header, or every one but a few
that it cannot meet.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.raw_patterns import anchored, last_include
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.preprocess.visibility import INCLUDED_NAMES, FileSet
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Kind, considered
from kpsmigrate.cpp.semantics.declaring import MAY_HAVE_DIRECTIVE, declarations_of
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.prologues import opened_in
from kpsmigrate.cpp.semantics.rivals import Query
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, starts_with
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.prefetching import Prefetch
from kpsmigrate.workspace.tree import is_header

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

_MAY_BE_ALIAS = anchored("namespace", r" ([\w$\x80-\xff]++) =")
_POSSIBLE_ALIASES = FileQuery(
    lambda data: {match[1].decode("latin-1") for match in _MAY_BE_ALIAS.matches(data)}, "possible aliases"
)


def _declaring_start(data: bytes) -> bytes:
    """What comes before the last `#include`, if that may declare something."""
    start = data[: last_include(data)]
    return start if b"{" in start or b"=" in start or b"using" in start or b"typedef" in start else b""


DECLARING_START = FileQuery(_declaring_start, "before includes")


class _Answer(NamedTuple):
    binding: Binding | None
    has_inner_rival: bool = False  # which an out-of-line definition, such as `void inner::f() {}`, would see


_ANSWERS: Memo[tuple[FullName, Spelling, bool], _Answer] = Memo()


_NO_ANSWER = _Answer(None)


class GlobalLookup:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self.scopes = cache(self._find_scopes)
        self._among_headers = cache(self._find_among_headers)
        self._dissenters = cache(self._find_dissenters)
        self._nominates = cache(self._find_nominates)
        self._bindings = cache(self._find_bindings)
        self.declaring_before_includes = cache(self._find_declaring_before_includes)

    def searches(self, words: set[str]) -> list[Prefetch]:
        """Those that looking up these words in many files leads to."""
        code = self._code
        searches = [Prefetch(INCLUDED_NAMES, code.files), Prefetch(_POSSIBLE_ALIASES, code.headers)]
        return searches + [Prefetch(code.index(word).opened, code.headers) for word in (DIRECTIVES, *words)]

    def sole_binding(
        self, variant: Variant, position: int, spelling: Spelling, scope_only: bool
    ) -> Binding | None:
        if not self._code.is_widely_read or spelling.words[0] not in self._code.assumed_by_word:
            return None
        namespace = () if spelling.rooted else namespace_at(variant, position)
        answers = variant.memos[_ANSWERS]
        answer = answers.get(key := (namespace, spelling, scope_only))
        if answer is None:
            answers[key] = _NO_ANSWER  # the answer may depend on an alias that is spelled alike
            answer = answers[key] = self._answer(variant, *key)
        if answer.binding and answer.has_inner_rival:
            code, query = self._code, Query(spelling, scope_only, [answer.binding])
            if code.lookup.owners(variant, position) or code.rescoping.may_differ(variant, position, query):
                return None
        return answer.binding

    def _answer(self, variant: Variant, namespace: FullName, spelling: Spelling, scope_only: bool) -> _Answer:
        head, *rest = spelling.words
        head_only = scope_only or bool(rest)
        own = considered(declarations_of(variant, head).all, head_only)
        inner = [declaration for word in rest for declaration in members_in(variant, word)]
        if any(declaration.kind is not Kind.NAMESPACE for declaration in (*own, *inner)):
            return _NO_ANSWER
        if self._code.rescoping.is_declared_by_macro(variant, spelling) or self._code.nesting.inner_includes(
            variant.source
        ):
            return _NO_ANSWER
        opened = frozenset(d.scope or () for d in (*own, *inner) if d.name == head)
        answer, outside = self._among_headers(namespace, spelling, scope_only, opened, 0)
        dissenters = 0 if answer.binding else self._dissenters(spelling.words)
        if dissenters and not self._code.visibility.may_meet(variant.source.path, dissenters):
            answer, outside = self._among_headers(namespace, spelling, scope_only, opened, dissenters)
        return _NO_ANSWER if outside and self._may_be_nominated(variant, outside) else answer

    def _find_among_headers(
        self,
        namespace: FullName,
        spelling: Spelling,
        scope_only: bool,
        opened: frozenset[FullName],
        left_out: FileSet,
    ) -> tuple[_Answer, frozenset[FullName]]:
        """For a file that opens the first word in some scopes. Also gives the scopes out of sight."""
        words, head = spelling.words, spelling.words[0]
        head_only = scope_only or len(words) > 1
        if (scopes := self.scopes(head, head_only, left_out)) is None:
            return _NO_ANSWER, frozenset()
        enclosing = sorted((scope for scope in scopes | opened if starts_with(namespace, scope)), key=len)
        outside = (scopes | opened).difference(enclosing)
        if not enclosing or (*enclosing[-1], *words) not in self._code.assumed:
            return _NO_ANSWER, frozenset()
        innermost = enclosing.pop()
        further_out = (m for scope in enclosing for m in self._bindings((*scope, head), head_only, left_out))
        if any((*innermost, head) not in m.alias_chain for m in further_out):
            return _NO_ANSWER, frozenset()
        bindings = self._bindings((*innermost, *words), scope_only, left_out)
        has_inner_rival = not spelling.rooted and any(starts_with(scope, namespace) for scope in outside)
        return _Answer(bindings[0] if len(bindings) == 1 else None, has_inner_rival), outside

    def _find_dissenters(self, words: FullName) -> FileSet:
        """The headers in which a class has the first word, or an alias takes the name of something else."""
        code, headers = self._code, self._code.visibility.headers
        rivals = [each for each in code.index(words[0]).everywhere(headers) if each.of_class]
        for *scope, word in code.assumed_by_word.get(words[-1], ()):
            namesakes = code.index(word).members(tuple(scope), headers)
            if not all(each.target for each in namesakes):
                rivals += (each for each in namesakes if each.target)
        return code.visibility.of({each.variant.source.path for each in rivals}.difference(code.preludes))

    def _find_scopes(self, word: str, scope_only: bool, left_out: FileSet = 0) -> frozenset[FullName] | None:
        """The namespaces that declare a word. None if a class does."""
        code = self._code
        declared = considered(code.index(word).everywhere(code.visibility.headers & ~left_out), scope_only)
        if any(declaration.of_class for declaration in declared):
            return None
        assumed = (name[:-1] for name in code.assumed_by_word.get(word, ()))
        return frozenset((*assumed, *(declaration.scope or () for declaration in declared)))

    def _find_bindings(self, name: FullName, scope_only: bool, left_out: FileSet) -> list[Binding]:
        nowhere = LookupContext(Variant(SourceFile(self._code, "", ""), ""), 0).seeing(
            self._code.visibility.headers & ~left_out
        )
        return self._code.lookup.at(nowhere, Spelling(name, rooted=True), scope_only)

    def _may_be_nominated(self, variant: Variant, scopes: frozenset[FullName]) -> bool:
        """Going by the last word of each using-directive, which names the namespace or an alias."""
        own = {_last_word(directive) for directive in declarations_of(variant, DIRECTIVES).all}
        is_included = is_header(variant.source.path) or variant.source.last_include < 0
        inherited = self._nominated_before_includes if is_included else ()
        return self._nominates(frozenset(own.union(inherited)), scopes) or any(
            d.target for word in own for d in declarations_of(variant, word).all
        )

    def _find_nominates(self, own: frozenset[str], scopes: frozenset[FullName]) -> bool:
        words = own | self.nominated_in_headers
        return any(scope[-1] in words for scope in scopes) or any(map(self._may_be_alias, words))

    @cached_property
    def nominated_in_headers(self) -> set[str]:
        return set(map(_last_word, self._code.index(DIRECTIVES).everywhere(self._code.visibility.headers)))

    def _may_be_alias(self, word: str) -> bool:
        return not word or word in self._code.macros or word in self._possible_aliases

    @cached_property
    def _possible_aliases(self) -> dict[str, list[str]]:
        """The headers in which each word may be declared as another name for a namespace."""
        holders = defaultdict(list)
        for path, words in self._code.tree.gather(_POSSIBLE_ALIASES, self._code.headers).items():
            for word in words:
                holders[word].append(path)
        return dict(holders)

    def aliases_of(self, namespaces: set[str]) -> set[str]:
        """Those that any header declares, going by last words."""
        return {alias for alias, target in self._aliases if target in namespaces}

    @cached_property
    def _aliases(self) -> set[tuple[str, str]]:
        return {
            (word, _last_word(declaration))
            for word, paths in self._possible_aliases.items()
            for source in map(self._code.source_file, paths)
            for variant in (*source.variants, *(macro.body for macro in source.macros_holding(word)))
            for declaration in declarations_of(variant, word).all
        }

    def _find_declaring_before_includes(self, word: str) -> FileSet:
        """The source files that may declare a word for a header that they include further down."""
        starts = self._before_last_include.items()
        encoded = word.encode("latin-1")
        paths = (path for path, data in starts if encoded in data and opened_in(data, word) not in ([], [()]))
        return self._code.visibility.of(paths)

    @cached_property
    def nominating_before_includes(self) -> FileSet:
        """The source files that may have a using-directive for a file that they include further down."""
        starts = self._before_last_include.items()
        return self._code.visibility.of(path for path, data in starts if MAY_HAVE_DIRECTIVE.answer(data))

    @cached_property
    def _nominated_before_includes(self) -> set[str]:
        directives = self._code.index(DIRECTIVES).everywhere(self.nominating_before_includes)
        return {_last_word(each) for each in directives if each.offset < each.variant.source.last_include}

    @cached_property
    def _before_last_include(self) -> dict[str, bytes]:
        return self._code.tree.gather(DECLARING_START, self._code.units)


def _last_word(declaration: Declaration) -> str:
    return declaration.target.words[-1] if declaration.target else ""
