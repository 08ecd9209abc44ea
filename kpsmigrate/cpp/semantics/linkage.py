"""Which declarations other translation units can refer to."""

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.syntax.declarators import Declarator, declarator_of
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.workspace.tree import is_header

SYMBOLS = (Kind.FUNCTION, Kind.FIELD)  # the kinds that the linker sees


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
    word = node_at(variant, declaration.position) if "extern" in variant.code else None
    linkages = (
        each.field("value")
        for each in (word.ancestors() if word else ())
        if each.type == "linkage_specification"
    )
    is_stated = any(name and source.text.startswith('"C"', variant.base + name.start) for name in linkages)
    return is_stated or source.is_c(declaration.offset)


def is_prototype(declaration: Declaration) -> bool:
    declarator = _declarator_of(declaration) if declaration.kind is Kind.FUNCTION else None
    return declarator is not None and declarator.owner.type != "function_definition"


def _declarator_of(declaration: Declaration) -> Declarator | None:
    word = node_at(declaration.variant, declaration.position)
    return declarator_of(word) if word else None


def has_external_linkage(declaration: Declaration) -> bool:
    variant, kind = declaration.variant, declaration.kind
    if variant.macro:
        return True
    if is_in_unnamed_namespace(variant, variant.block_at(declaration.position)):
        return False
    if declaration.of_class or kind is Kind.NAMESPACE:
        return True
    is_c = variant.source.path.endswith(".c")
    if kind not in SYMBOLS:
        return kind in (Kind.CLASS, Kind.SPECIALISATION) and not is_c
    declarator = _declarator_of(declaration)
    if declarator is None:
        return True
    specifiers = declarator.specifiers
    is_constant = kind is Kind.FIELD and not is_c and ("constexpr" in specifiers or _is_const(declarator))
    return "static" not in specifiers and not (is_constant and specifiers.isdisjoint(("extern", "inline")))


def _is_const(declarator: Declarator) -> bool:
    """The variable itself, and not what it points to."""
    pointer = next((layer for layer in declarator.layers if layer.type == "pointer_declarator"), None)
    return "const" in ({part.text for part in pointer.children} if pointer else declarator.specifiers)


def is_in_unnamed_namespace(variant: Variant, block: Block) -> bool:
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
