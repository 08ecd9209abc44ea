"""What stands before the body of a class: its template parameters and its bases."""

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import word_set
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.qualified import is_dependent
from kpsmigrate.cpp.syntax.heads import bases_in, head_of
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.tree import brackets_at
from kpsmigrate.cpp.types.holes import parameter_named
from kpsmigrate.cpp.types.macros import heading_macros
from kpsmigrate.cpp.types.model import UNBOUND, Record
from kpsmigrate.cpp.types.shapes import NAMES, TemplateParameter, parts_of, template_parameters

_BASES: Memo[Block, list[tuple[Node, bool]] | None] = Memo()
_SPECIFIERS: Memo[Block, Node | None] = Memo()


def specifier_of(variant: Variant, body: Block) -> Node | None:
    known = variant.memos[_SPECIFIERS]
    if body not in known:
        braces = brackets_at(variant, body.open)
        known[body] = braces and braces.parent
    return known[body]


def class_parameters(variant: Variant, body: Block) -> list[TemplateParameter]:
    """Most classes are no templates, and their heads need not be parsed."""
    head = variant.code[variant.statement_start(body.open) : body.open]
    specifier = specifier_of(variant, body) if "template" in head else None
    return template_parameters(specifier) if specifier else []


def with_own_arguments(record: Record) -> Record:
    """Inside `template <class T> struct A`, the bare `A` is `A<T>`."""
    specifier, parameters = (
        specifier_of(record.variant, record.body),
        class_parameters(record.variant, record.body),
    )
    is_primary = (name := specifier and specifier.field("name")) and not parts_of(name)[-1].arguments
    if record.arguments or not is_primary or any(each.is_pack or not each.name for each in parameters):
        return record
    arguments = (record.bound.argument_for(parameter_named(each.name)) for each in parameters if each.name)
    return Record(record.variant, record.body, record.bound, tuple(arguments))


def bases_of(variant: Variant, body: Block) -> list[tuple[Node, bool]] | None:
    """Each with whether it depends on a template parameter. None if they cannot be read."""
    known = variant.memos[_BASES]
    if body not in known:
        known[body] = _read_bases(variant, body)
    return known[body]


def _read_bases(variant: Variant, body: Block) -> list[tuple[Node, bool]] | None:
    head, macros = head_of(variant, body), variant.source.codebase.macros
    if not head.bases:
        rest = variant.code[head.names[-1].end : body.open] if head.names and head.start >= 0 else ""
        bodies = (each.body for word in word_set(rest) for each in macros.definitions(word))
        is_hidden = ":" in rest.replace("::", "") or any(map(_starts_bases, bodies))
        return None if is_hidden else []
    specifier = specifier_of(variant, body)
    clause = specifier and specifier.child("base_class_clause")
    if not clause or not clause.run.is_readable:
        return None
    names = (node for node in bases_in(clause) if node.type in NAMES or node.type == "decltype")
    return [(name, is_dependent(variant, name.start, word_set(name.text))) for name in names]


def is_class_by_macro(variant: Variant, block: Block) -> bool:
    bodies = (use.macro.body for use in heading_macros(variant, block, UNBOUND))
    return any(_ends_in_class_head(each) or _starts_bases(each) for each in bodies)


def _starts_bases(body: Variant) -> bool:
    """As `#define DERIVES(base) : public base` does."""
    return body.next_token(0)[0] == ":" and "(" not in body.code


def _ends_in_class_head(body: Variant) -> bool:
    """As `#define MODEL(name) struct name : Base` does."""
    last = body.code[body.statement_start(len(body.code)) :]
    return "(" not in last and not CLASS_KEYS.isdisjoint(word_set(last))
