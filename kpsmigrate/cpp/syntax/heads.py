"""What a block is, read from the text before its `{`."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from kpsmigrate.core.edits import Span
from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, word_set
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.declarators import CLASSES, Declarator, declarators_in, last_part
from kpsmigrate.cpp.syntax.names import FullName, Spelling, spelling_in
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.skeleton import runs_in
from kpsmigrate.cpp.syntax.tree import body_of


class BlockKind(Enum):
    NAMESPACE = auto()  # also the file and `extern "C" {`, which add no name
    CLASS = auto()
    ENUM = auto()
    CODE = auto()  # a function body, a compound statement or an initialiser


class Base(NamedTuple):
    name: Spelling | None  # None for one that is no plain name
    arguments: tuple[str, ...]  # the words in its template arguments
    is_decltype: bool = False  # the base is the type of what the name stands for, or of its result


class Head(NamedTuple):
    kind: BlockKind
    scope: FullName | None  # None in a function. Inline and unnamed namespaces add nothing to it
    start: int = 0  # at the keyword
    names: tuple[Token, ...] = ()
    inline: frozenset[str] = frozenset()
    bases: tuple[Base, ...] = ()
    leaks: bool = False  # its members belong to the enclosing scope too, as in `enum E {`


_HEADS: Memo[Block, Head] = Memo()
_CODE = Head(BlockKind.CODE, None)


def head_of(variant: Variant, block: Block) -> Head:
    heads = variant.memos[_HEADS]
    if block not in heads:
        unread = [block]
        while (parent := unread[-1].parent) and parent not in heads:
            unread.append(parent)
        for each in reversed(unread):
            if each not in heads:
                heads[each] = head = _read(variant, each)
                if len(head.names) > 1 and head.kind is not BlockKind.NAMESPACE:
                    variant.source.codebase.lookup.settle_classes(variant)
    return heads[block]


def rename_block(variant: Variant, body: Block, scope: FullName) -> None:
    """Gives a class the full name that lookup has found for it. The heads inside it are read afresh."""
    heads = variant.memos[_HEADS]
    if heads[body].scope != scope:
        heads[body] = heads[body]._replace(scope=scope)
        for inner in [each for each in heads if body.open < each.open < body.close]:
            del heads[inner]


def namespace_block(variant: Variant, block: Block) -> Block:
    """The innermost namespace block at or around a block. No head inside a class or function is read."""
    if block.namespace:
        return block.namespace
    unknown = []
    while block.namespace is None and block.parent:
        unknown.append(block)
        block = block.parent
    found = block.namespace = block.namespace or block
    for each in reversed(unknown):
        if found is each.parent and _is_namespace(variant, each):
            found = each
        each.namespace = found
    return found


def _is_namespace(variant: Variant, block: Block) -> bool:
    if block.open not in variant.macro_heads:
        code, end = variant.code, block.open
        start = code.rfind("{", 0, end) + 1
        start = code.rfind("}", start, end) + 1 or start  # the head of a namespace holds no brace
        if code.find("namespace", start, end) < 0 and code.find("extern", start, end) < 0:
            return False
    return head_of(variant, block).kind is BlockKind.NAMESPACE


def namespace_runs(variant: Variant, block: Block) -> Iterator[tuple[Block, Span]]:
    """The runs of statements in a namespace and in those inside it. None is parsed for this."""
    for start, end in runs_in(variant, block):
        position = start
        while (position := variant.code.find("{", position, end)) >= 0:
            body = variant.block_at(position + 1)
            if _is_namespace(variant, body):
                yield (
                    block,
                    (start, body.open if body.open in variant.macro_heads else head_of(variant, body).start),
                )
                yield from namespace_runs(variant, body)
                start = body.close + 1
            position = body.close
        yield block, (start, end)


def namespace_of(variant: Variant, block: Block) -> FullName:
    namespace = block.namespace or namespace_block(variant, block)  # asked several times for each site
    return head_of(variant, namespace).scope or ()


def namespace_at(variant: Variant, position: int) -> FullName:
    return namespace_of(variant, variant.block_at(position))


def callee_before(variant: Variant, block: Block) -> tuple[str, int]:
    """The `f` of `f(...) {`, and where it stands."""
    before, at = variant.previous_token(block.open)
    return variant.previous_token(max(variant.opening(at), 0)) if before == ")" else ("", at)


def _read(variant: Variant, block: Block) -> Head:
    if block.parent is None:
        return Head(
            BlockKind.NAMESPACE,
            () if variant.macro else variant.source.codebase.nesting.around(variant.source),
        )
    outer = head_of(variant, block.parent).scope
    name, name_at = variant.previous_token(block.open)
    keyword, keyword_at = variant.previous_token(name_at)
    is_plain = keyword == "namespace" and variant.previous_token(keyword_at)[0] in ("", ";", "{", "}")
    if is_plain and name not in variant.source.codebase.macros:  # nearly every file has some
        return Head(BlockKind.NAMESPACE, (*(outer or ()), name), keyword_at, (Token(name_at, name),))
    body = body_of(variant, block)
    owner = None if body is None or body.is_top else body.parent
    if body is None or owner is None:
        return _CODE
    # The head of a block that a macro opens is not in the file, so it has no position there.
    shift = 0 if body.variant is variant else -body.end
    if owner.type == "linkage_specification":
        return Head(BlockKind.NAMESPACE, outer, owner.start + shift)
    names = tuple(Token(word.start + shift, word.text) for word in _words_of(owner.field("name")))
    if outer is None and names and _is_tag_of_file(variant, block):
        outer = ()
    head = Head(BlockKind.CLASS, outer, owner.start + shift, names)
    if owner.type == "namespace_definition":
        return _namespace(head, owner, variant.base + block.open)
    return _class(head, owner) if owner.type in CLASSES else _CODE


def _is_tag_of_file(variant: Variant, body: Block) -> bool:
    """In C, a tag inside an unnamed struct or union belongs to the file, as any other does."""
    around = body.parent
    while around and head_of(variant, around).kind is BlockKind.CLASS:
        around = around.parent
    is_at_top = around is not None and head_of(variant, around).kind is BlockKind.NAMESPACE
    return is_at_top and variant.source.is_c(variant.base + body.open)


def _words_of(name: Node | None) -> list[Node]:
    """The components of a name, without their template arguments."""
    if name is None or is_identifier(name.text):
        return [name] if name else []
    parts = (
        name.children
        if name.type in ("qualified_identifier", "nested_namespace_specifier")
        else [last_part(name)]
    )
    return [word for part in parts for word in _words_of(part)]


def _namespace(head: Head, definition: Node, offset: int) -> Head:
    variant, code = definition.variant, definition.variant.source.codebase
    words = _words_of(definition.field("name"))
    is_inline = definition.parts[0].type == "inline"
    inline = frozenset(w.text for w in words if is_inline or variant.previous_token(w.start)[0] == "inline")
    scope = head.scope or ()
    for name in head.names:
        if name.text not in inline or (*scope, name.text) in code.assumed:
            # Where configurations differ on a namespace's name, it goes by the one that a rule spells.
            readings = [
                scope + each for each in code.macros.namespaces_named_by(name.text, variant.source, offset)
            ]
            scope = next(filter(code.assumed.__contains__, readings), readings[0])
    return head._replace(kind=BlockKind.NAMESPACE, scope=scope, inline=inline)


def _class(head: Head, specifier: Node) -> Head:
    if (name := specifier.field("name")) and not head.names:  # a macro pastes its name together
        head = head._replace(scope=None, names=(Token(name.start, name.text),))
    words = tuple(part.text for part in head.names)
    if not words and (users := _declarators_of(specifier)):
        # `typedef struct { ... } T;` is known as `T`. The class of `struct { ... } x;` has no name.
        aliases = (each for each in users if each.owner.type == "type_definition" and not each.layers)
        words = tuple(each.name.text for each in aliases)[:1]
        head = head if words or specifier.type == "enum_specifier" else head._replace(scope=None)
    if head.scope is not None:
        head = head._replace(scope=_joined(head.scope, words))
    if specifier.type == "enum_specifier":
        is_scoped = any(part.type in ("class", "struct") for part in specifier.parts)
        return head._replace(kind=BlockKind.ENUM, leaks=not is_scoped)
    clause = specifier.child("base_class_clause")
    return head._replace(bases=tuple(map(_base, bases_in(clause))) if clause else ())


def bases_in(clause: Node) -> list[Node]:
    """The grammar takes a `decltype` only as a qualifier, so a stand-in has made it one."""
    bases = (
        each for each in clause.children if each.type not in ("access_specifier", "attribute_declaration")
    )
    return [base if base.field("name") else base.child("decltype") or base for base in bases]


def _base(node: Node) -> Base:
    if node.type != "decltype" or not node.children:
        return Base(spelling_in(node), tuple(sorted(word_set(node.text.partition("<")[2]))))
    operand = node.children[0]
    name = operand.field("function") or operand.field("type") or operand
    return Base(spelling_in(name), tuple(sorted(word_set(node.text))), is_decltype=True)


def _declarators_of(specifier: Node) -> list[Declarator]:
    holder = None if specifier.is_top else specifier.parent
    return list(declarators_in(holder)) if holder else []


def _joined(outer: FullName, words: FullName) -> FullName:
    """In `namespace a { struct a::B::C {`, the qualifier repeats the namespace."""
    if len(words) > 1 and words[0] in outer:
        return outer[: outer.index(words[0])] + words
    return outer + words
