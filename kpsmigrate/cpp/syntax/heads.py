"""What a block is, read from the text before its `{`."""

import re
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import WORD, Token
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.names import QUALIFIED, FullName, Spelling, spelling_of


class BlockKind(Enum):
    NAMESPACE = auto()  # also the file and `extern "C" {`, which add no name
    CLASS = auto()
    ENUM = auto()
    CODE = auto()  # a function body, a compound statement or an initialiser


class Base(NamedTuple):
    name: Spelling | None  # None for one that is no plain name
    arguments: tuple[str, ...]  # the words in its template arguments


class Head(NamedTuple):
    kind: BlockKind
    scope: FullName | None  # None in a function. Inline and unnamed namespaces add nothing to it
    start: int = 0  # at the keyword
    names: tuple[Token, ...] = ()
    inline: frozenset[str] = frozenset()
    bases: tuple[Base, ...] = ()
    leaks: bool = False  # its members belong to the enclosing scope too, as in `enum E {`


_KEY = re.compile(r"\b(?:(?:inline\s+)?namespace|enum(?:\s+(?:class|struct))?|class|struct|union|extern)\b")
_PLAIN_NAMESPACE = re.compile(r"\s*+namespace (\w+) ", re.ASCII)
_ATTRIBUTE = re.compile(rf"\[\s*\]|\b{WORD}\s*\(\s*\)|\bfinal\b")
_NAMESPACE_NAME = re.compile(rf"(?:inline\s+)?{WORD}(?:\s*::\s*(?:inline\s+)?{WORD})*")
_CLASS_HEAD = re.compile(rf"((?:\s*{QUALIFIED})*+)\s*(?::(?!:)(.*))?", re.DOTALL)
_ACCESS = re.compile(r"\b(?:public|protected|private|virtual)\b")
_DEFINED_NAME = re.compile(
    rf"(?<![\w:])((?:::\s*)?(?:{WORD}(?:\s*<\s*>)?\s*::\s*)++)(?:operator\b|~?\s*{WORD}(?:\s*<\s*>)?\s*(?:[(=\[{{]|\Z))"
)
_HEAD_END = re.compile(r"[;{}]")
_HEADS: Memo[Block, Head] = Memo()
_CODE = Head(BlockKind.CODE, None)


def head_of(variant: Variant, block: Block) -> Head:
    heads = variant.memos[_HEADS]
    if block not in heads:
        unread = [block]
        while (parent := unread[-1].parent) and parent not in heads:
            unread.append(parent)
        for each in reversed(unread):
            heads[each] = _read(variant, each)
    return heads[block]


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


def namespace_of(variant: Variant, block: Block) -> FullName:
    namespace = block.namespace or namespace_block(variant, block)  # asked several times for each site
    return head_of(variant, namespace).scope or ()


def namespace_at(variant: Variant, position: int) -> FullName:
    return namespace_of(variant, variant.block_at(position))


def _read(variant: Variant, block: Block) -> Head:
    if block.parent is None:
        return Head(
            BlockKind.NAMESPACE,
            () if variant.macro else variant.source.codebase.nesting.around(variant.source),
        )
    outer = head_of(variant, block.parent).scope
    text = variant.macro_heads.get(block.open)
    start = variant.statement_start(block.open) if text is None else -len(text) - 1
    text = variant.code[start : block.open] if text is None else text
    if (plain := _PLAIN_NAMESPACE.fullmatch(text)) and plain[1] not in variant.source.codebase.macros:
        name = Token(start + plain.start(1), plain[1])
        return Head(
            BlockKind.NAMESPACE,
            (*(outer or ()), plain[1]),
            start + plain.start(1) - len("namespace "),
            (name,),
        )
    keys = list(_KEY.finditer(flat := flatten(text))) if _KEY.search(text) else []
    if not keys or flat[: keys[-1].start()].rstrip().endswith("->"):
        return _CODE
    key = keys[-1]
    rest = flat[key.end() :]
    if key[0] == "extern":
        return (
            Head(BlockKind.NAMESPACE, outer, start + key.start())
            if re.fullmatch(r'\s*" *"\s*', rest)
            else _CODE
        )
    if key[0].endswith("namespace"):
        return _namespace(variant, outer, key, _blank_attributes(rest), start)
    return _class(variant, outer, key, rest, start)


def _blank_attributes(flat: str) -> str:
    return _ATTRIBUTE.sub(lambda match: " " * len(match[0]), flat)


def _words(text: str, offset: int) -> tuple[Token, ...]:
    return tuple(Token(offset + word.start(), word[0]) for word in re.finditer(WORD, text))


def _namespace(variant: Variant, outer: FullName | None, key: re.Match[str], rest: str, start: int) -> Head:
    macros = variant.source.codebase.macros
    spelled = next(
        (name for name in _NAMESPACE_NAME.finditer(rest) if not macros.is_decoration(name[0])), None
    )
    words = _words(spelled[0], start + key.end() + spelled.start()) if spelled else ()
    names = tuple(word for word in words if word.text != "inline")
    inline = {word.text for before, word in pairwise(words) if before.text == "inline"}
    if key[0].startswith("inline"):
        inline.update(name.text for name in names)
    scope = outer or ()
    for name in names:
        if name.text not in inline or (*scope, name.text) in variant.source.codebase.assumed:
            scope += macros.namespace_named_by(name.text)
    return Head(BlockKind.NAMESPACE, scope, start + key.start(), names, frozenset(inline))


def _class(variant: Variant, outer: FullName | None, key: re.Match[str], rest: str, start: int) -> Head:
    match = _CLASS_HEAD.fullmatch(_blank_attributes(rest))
    if not match:
        return _CODE
    spelled, macros = list(re.finditer(QUALIFIED, match[1])), variant.source.codebase.macros
    if len(spelled) > 1 and macros.is_decoration(spelled[-1][0]) and spelled[-2][0] not in macros:
        spelled.pop()  # it stands for `final`, or for an enum's underlying type
    # `struct stat info{}` and `struct tm now() {` declare no class.
    if not all(macros.may_decorate(word[0]) for word in spelled[:-1]) or (
        spelled and "(" in rest[spelled[-1].end() : match.end(1)] + rest[match.end(1) :].partition(":")[0]
    ):
        return _CODE
    names = _words(spelled[-1][0], start + key.end() + spelled[-1].start()) if spelled else ()
    scope = None if outer is None else _joined(outer, tuple(name.text for name in names))
    if key[0].startswith("enum"):
        return Head(BlockKind.ENUM, scope, start + key.start(), names, leaks=key[0] == "enum")
    bases = []
    for base in re.compile("[^,]+").finditer(rest, match.start(2)) if match[2] else ():
        written = variant.code[start + key.end() + base.start() : start + key.end() + base.end()]
        arguments = tuple(re.findall(WORD, written.partition("<")[2]))
        bases.append(Base(spelling_of(_ACCESS.sub("", base[0])), arguments))
    return Head(BlockKind.CLASS, scope, start + key.start(), names, bases=tuple(bases))


def _joined(outer: FullName, words: FullName) -> FullName:
    """In `namespace a { struct a::B::C {`, the qualifier repeats the namespace."""
    if len(words) > 1 and words[0] in outer:
        return outer[: outer.index(words[0])] + words
    return outer + words


def defined_name_qualifier(variant: Variant, start: int, end: int) -> tuple[Spelling, int, int] | None:
    """In the out-of-line definition `int A::B::f(...)` that starts at `start`: `A::B` and its span."""
    if variant.code.find("::", start, end) < 0:
        return None
    flat = flatten(variant.code[start:end])
    stop = re.search(r"->|(?<!:):(?!:)|(?<![=!<>+*/%&|^-])(?<!operator)=|\b(?:using|typedef)\b", flat)
    match = _DEFINED_NAME.search(flat, 0, stop.start() if stop else len(flat))
    spelling = match and spelling_of(match[1].rstrip()[:-2])
    return (spelling, start + match.start(), start + match.end(1)) if match and spelling else None


def is_defined_name(variant: Variant, position: int) -> bool:
    """Whether the qualified name that starts here is that of `int A::f() {` or `struct A::B {`."""
    block = variant.block_at(position)
    if (
        variant.macro
        or namespace_block(variant, block) is not block
        or variant.enclosing(position) != block.open
    ):
        return False
    start, end = variant.statement_start(position), _HEAD_END.search(variant.code, position)
    if (
        end
        and end[0] == "{"
        and (head := head_of(variant, variant.block_at(end.end()))).kind is not BlockKind.CODE
    ):
        return any(part.start in (position, position + 2) for part in head.names[:1])
    qualifier = defined_name_qualifier(variant, start, end.start() if end else len(variant.code))
    is_instantiation = re.match(r"\s*(?:extern\s+)?template\b(?!\s*<)", variant.code[start:position])
    return qualifier is not None and qualifier[1] == position and not is_instantiation
