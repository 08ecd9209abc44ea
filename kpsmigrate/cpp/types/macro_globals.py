"""What macros declare in namespaces."""

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.lexer import positions_of, word_set
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.raw_patterns import holding
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import VALUES, Declaration
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.macro_arguments import Call, call_around
from kpsmigrate.cpp.syntax.heads import namespace_block
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.types.macro_members import declared_by
from kpsmigrate.cpp.types.macros import expansions_at, expansions_of
from kpsmigrate.cpp.types.model import UNBOUND, Bound
from kpsmigrate.cpp.types.outside_macros import is_outside_macro
from kpsmigrate.cpp.types.pasted_words import is_pasted

_TYPE_KEYS = CLASS_KEYS | {"typedef", "using", "namespace"}
_DECLARING: Memo[str, list[Macro]] = Memo()
_GIVEN: Memo[str, list[tuple[Variant, Call]]] = Memo()
_MAY_BE_TYPE: Memo[str, bool] = Memo()


def globals_by_macros(variant: Variant, position: int, word: str) -> list[tuple[Declaration, Bound]]:
    """What macros in the files in sight declare in a namespace, under a word that they hold or are given."""
    code = variant.source.codebase
    uses = [
        use
        for place, call in _given(variant, position, word)
        for use in expansions_at(place, call.position, call.name, UNBOUND)
    ]
    for macro in _declaring_type(code, word):
        files = LookupContext(variant, position).files | code.visibility.bit(variant.source.path)
        uses += (
            use
            for use in expansions_of(macro.body, UNBOUND)
            if code.visibility.bit(use.variant.source.path) & files
            and is_in_namespace(use.variant, use.position)
        )
    return [each for use in uses for each in declared_by(use, word)]


def is_in_namespace(variant: Variant, position: int) -> bool:
    block = variant.block_at(position)
    return (
        not variant.macro
        and namespace_block(variant, block) is block
        and variant.enclosing(position) == block.open
    )


def _declaring_type(code: Codebase, word: str) -> list[Macro]:
    known = code.memos[_DECLARING]
    if word not in known:
        declared = ((macro, declarations_of(macro.body, word).all) for macro in code.macros.mentioning(word))
        known[word] = [macro for macro, own in declared if any(each.kind not in VALUES for each in own)]
    return known[word]


def may_be_type_by_macro(variant: Variant, word: str) -> bool:
    """Whether a macro may declare a type or namespace of that name, in some way that is not followed."""
    known = variant.memos[_MAY_BE_TYPE]
    if word not in known:
        code = variant.source.codebase
        callees = {call.name for _, call in _given(variant, len(variant.code), word)}
        known[word] = (
            any(_may_declare_type(variant, name) for name in callees)
            or any(word in word_set(head) for head in variant.macro_heads.values())
            or bool(_declaring_type(code, word))
            or is_pasted(code, word)
            or any(_names_class_as(macro, word) for macro in code.macros.mentioning(word))
        )
    return known[word]


def _names_class_as(macro: Macro, word: str) -> bool:
    """As with `#define IMPL FastImpl` and `struct IMPL {};`."""
    code = macro.source.codebase
    if macro.body.code.strip() != word:
        return False
    declared = code.index(macro.name).everywhere(code.visibility.everything)
    return any(each.kind not in VALUES for each in declared)


def _may_declare_type(variant: Variant, name: str) -> bool:
    words = variant.source.codebase.macros.words_from(name)
    return is_outside_macro(variant, name) or not _TYPE_KEYS.isdisjoint(words)


def _given(variant: Variant, position: int, word: str) -> list[tuple[Variant, Call]]:
    """The calls in sight that stand in a namespace and have a word as an argument."""
    code, source = variant.source.codebase, variant.source
    headers = code.visibility.paths(LookupContext(variant, position).files & code.visibility.headers)
    holders = code.tree.gather(holding(word, " [,)]"), code.files_holding(word, list(headers)))
    return [each for one in (source, *map(code.source_file, holders)) for each in _given_in(one, word)]


def _given_in(source: SourceFile, word: str) -> list[tuple[Variant, Call]]:
    known = source.memos[_GIVEN]
    if word not in known:
        known[word] = [
            (variant, call)
            for variant in source.variants[:1]
            for at in positions_of(variant.code, word)
            if variant.previous_token(at)[0] in ("(", ",")
            and namespace_block(variant, block := variant.block_at(at)) is block
            and (call := call_around(variant, at))
        ]
    return known[word]
