"""Which declarations other translation units can refer to."""

import re

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.statements import body_after
from kpsmigrate.workspace.tree import is_header

SYMBOLS = (Kind.FUNCTION, Kind.FIELD)  # the kinds that the linker sees
_STATIC = re.compile(r"\bstatic\b")
_CONSTANT = re.compile(r"\b(?:constexpr\b|const\b[^*]*$)")
_EXTERN_C = re.compile(r'extern\s*"C"')
_SHARED = re.compile(r"\b(?:extern|inline)\b")


def is_own_unit(source: SourceFile) -> bool:
    """Whether a file is compiled by itself, and no other includes it."""
    return not is_header(source.path) and not source.codebase.visibility.may_be_included(source.path)


def is_out_of_reach(source: SourceFile, offset: int) -> bool:
    """Whether no other file can see a place. One that is included further down could."""
    return is_own_unit(source) and all(line.directive.start < offset for line in source.includes)


def is_private(declaration: Declaration) -> bool:
    """Whether only the code of its own file can refer to it."""
    return is_out_of_reach(declaration.variant.source, declaration.offset) and not has_external_linkage(
        declaration
    )


def has_c_linkage(declaration: Declaration) -> bool:
    """Whether the linker knows it by its last word alone, whatever its namespace."""
    variant, source = declaration.variant, declaration.variant.source
    is_symbol = declaration.kind in SYMBOLS and not declaration.of_class
    if not is_symbol or not has_external_linkage(declaration):
        return False
    starts, block = [variant.statement_start(declaration.position)], variant.block_at(declaration.position)
    while block.parent:
        starts.append(variant.statement_start(block.open))
        block = block.parent
    heads = (variant.base + variant.next_token(start)[1] for start in starts)
    return any(_EXTERN_C.match(source.text, head) for head in heads) or source.is_c(declaration.offset)


def is_prototype(declaration: Declaration) -> bool:
    variant = declaration.variant
    after, opening = variant.next_token(declaration.position + len(declaration.name))
    is_function = declaration.kind is Kind.FUNCTION and after == "("
    return is_function and not body_after(variant, variant.closing(opening) + 1)[1]


def has_external_linkage(declaration: Declaration) -> bool:
    variant, kind = declaration.variant, declaration.kind
    if variant.macro:
        return True
    if _is_in_unnamed_namespace(variant, variant.block_at(declaration.position)):
        return False
    if declaration.of_class or kind is Kind.NAMESPACE:
        return True
    is_c = variant.source.path.endswith(".c")
    if kind not in SYMBOLS:
        return kind in (Kind.CLASS, Kind.SPECIALISATION) and not is_c
    specifiers = flatten(variant.code[variant.statement_start(declaration.position) : declaration.position])
    is_constant = kind is Kind.FIELD and not is_c and _CONSTANT.search(specifiers)
    return not _STATIC.search(specifiers) and not (is_constant and not _SHARED.search(specifiers))


def _is_in_unnamed_namespace(variant: Variant, block: Block) -> bool:
    while block.parent:
        head = head_of(variant, block)
        if (
            head.kind is BlockKind.NAMESPACE
            and not head.names
            and variant.code.startswith("namespace", head.start)
        ):
            return True
        block = block.parent
    return False
