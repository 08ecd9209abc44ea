"""Namespaces that a move would leave with no block, though `using namespace a;` still names them."""

from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.raw_patterns import holding
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.syntax.names import FullName, name_ending_at, starts_with
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.relocation.selection import moving_at

_KEEPS_MEMBER: Memo[tuple[Moves, FullName], bool] = Memo()


def needs_empty_block(moves: Moves, source: SourceFile, namespace: FullName) -> bool:
    if _keeps_member(moves, source, namespace):
        return False
    code = source.codebase
    for place in _mentions(source, namespace):
        files = place.files | code.visibility.bit(place.variant.source.path)
        openers = code.visibility.paths(code.index(namespace[-1]).openers(namespace[:-1], files))
        if not any(_keeps_member(moves, code.source_file(path), namespace) for path in openers):
            return True
    return False


def _keeps_member(moves: Moves, source: SourceFile, namespace: FullName) -> bool:
    known = source.memos[_KEEPS_MEMBER]
    if (moves, namespace) not in known:
        known[moves, namespace] = any(
            each.kind is not Kind.NAMESPACE
            and starts_with(each.scope or (), namespace)
            and not moving_at(moves, variant, each.position)
            for variant in source.variants[:1]
            for each in namespace_members(variant, variant.block_at(0))
        )
    return known[moves, namespace]


def _mentions(opener: SourceFile, namespace: FullName) -> Iterator[LookupContext]:
    """The directives and aliases that name it, in the files that may be compiled with one."""
    code, word = opener.codebase, namespace[-1]
    paths = list(code.visibility.paths(code.visibility.compiled_with(opener.path)))
    for source in map(code.source_file, code.tree.gather(holding(word, " ;"), paths)):
        for variant, position in source.code_places(word):
            name = name_ending_at(variant, position, word)
            if name.before in ("namespace", "=") and variant.next_token(name.end)[0] == ";":
                bindings = code.lookup.resolve(variant, name.start, name.spelling, scope_only=True)
                if any(namespace in each.names for each in bindings):
                    yield LookupContext(variant, name.start)
