"""A name that only one class has needs no type to be known."""

from collections.abc import Iterator

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declaring import declarations_of, is_unparsed
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.pasted_words import is_pasted
from kpsmigrate.cpp.types.shapes import is_in_template
from kpsmigrate.cpp.types.standard import description
from kpsmigrate.kinds.name.typed.family import Family
from kpsmigrate.workspace.tree import is_header

_IS_ALONE: Memo[Family, bool] = Memo()
_HAS_NAMESAKE: Memo[Family, bool] = Memo()


def has_no_namesake(family: Family, variant: Variant, position: int) -> bool:
    """Whether all that is compiled with a place is known, and none of it has another member of that name."""
    word = node_at(variant, position)
    if variant.macro or not word or is_in_template(word):
        return False  # code outside the root may bring its own classes
    known = variant.source.memos[_IS_ALONE]
    if family not in known:
        known[family] = (
            bool(family.members) and not variant.source.fragment and _is_alone(family, variant.source)
        )
    return known[family]


def _is_alone(family: Family, source: SourceFile) -> bool:
    code, library, word = source.codebase, standard_library(), family.rule.old[-1]
    visibility = code.visibility
    if library.may_have_member(word) or word in description().variants[0].word_index:
        return False
    for reach in (
        (visibility.closure, visibility.compiled_with) if is_header(source.path) else (visibility.closure,)
    ):
        paths = list(visibility.paths(reach(source.path)))
        if not all(map(library.has_header, visibility.outside_headers(paths, None))):
            return False
    if code.preludes or is_pasted(code, word):
        return False
    homes = {record.variant.source.path for record in family.records}
    holders = map(code.source_file, code.files_holding(word, paths))
    return not homes.isdisjoint(paths) and not any(_has_namesake(family, each) for each in holders)


def _has_namesake(family: Family, source: SourceFile) -> bool:
    known = source.memos[_HAS_NAMESAKE]
    if family not in known:
        known[family] = any(_namesakes(family, source))
    return known[family]


def _namesakes(family: Family, source: SourceFile) -> Iterator[bool]:
    word = family.rule.old[-1]
    for offset in source.offsets_of(word):
        for variant in source.variants_at(offset):
            position = offset - variant.base
            members = family.types.members.declared_at(variant, position, word)
            yield any(member and not family.holds(member) for member in members)
            yield (
                not members
                and position not in declarations_of(variant, word).by_position
                and is_unparsed(variant, position, word)
            )
