"""Whether the code before a word makes it a declarator, and of what type. tree-sitter decides."""

import re
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD
from kpsmigrate.cpp.preprocess.macro_table import MacroTable
from kpsmigrate.cpp.syntax.names import QUALIFIED, Spelling, spelling_of
from kpsmigrate.cpp.syntax.parser import parse

_NAME = "declared_"
_LABELS = re.compile(r"\A.*(?<!:):(?!:)", re.DOTALL)
_NOISE = re.compile(
    r'\btemplate\s*<\s*>|\[\s*\]|" *"|\.\.\.|\{\s*\}|\b(?:else|do|friend|explicit|virtual|typename)\b'
)
_CALL = re.compile(rf"({WORD})\s*\(\s*\)")
_CONTROL = re.compile(r"\A.*\b(?:if|for|while)\b[\w\s]*\(\s*\)", re.DOTALL)
_EXPRESSION = re.compile(
    r"[^\w\s:<>*&,$\x80-\xff]|\b(?:return|new|delete|throw|sizeof|case|goto|co_\w+|operator|and|or|not|xor|bit(?:and|or)"
    r"|compl|using|namespace|public|protected|private|requires|this|\d\w*)\b"
)
_TYPE_KEYWORD = re.compile(
    r"\b(?:auto|bool|char\w*|double|float|int|long|short|(?:un)?signed|void|wchar_t)\b"
)
UNKNOWN_TYPE = "unknown_type_"


class DeclaredType(NamedTuple):
    name: Spelling  # without cv-qualifiers and template arguments
    reference: bool
    pointer: bool
    is_typedef: bool
    may_be_expression: bool  # as `a * b` may


_TYPES: Memo[tuple[str, bool, bool], DeclaredType | None] = Memo()


def declared_type(
    flat: str, macros: MacroTable, *, only_last: bool, strict: bool = False
) -> DeclaredType | None:
    """`flat` is flattened code from the start of a statement or list up to the word.

    With `only_last`, commas separate parameters. With `strict`, no macro-like word is the type.
    """
    key = " ".join(flat.split()), only_last, strict  # blanked comments would make every regex slow
    known = macros.memos[_TYPES]
    if key not in known:
        known[key] = _declared_type(macros, *key)
    return known[key]


def _declared_type(macros: MacroTable, flat: str, only_last: bool, strict: bool) -> DeclaredType | None:
    first, comma, _ = flat.partition(",")
    own = flat.rpartition(",")[2]
    if only_last or not comma:
        text = own
    else:  # `Foo a(1), b = 2, *` gives `Foo a, *`
        text = re.sub(r"(?:\(\s*\)|\{\s*\}|\[\s*\])+\s*$", "", first.partition("=")[0]) + "," + own
    if "?" in text or "=" in text:
        return None
    text = _NOISE.sub(" ", _CONTROL.sub("", _LABELS.sub("", text, 1), 1))
    text = _CALL.sub(lambda call: _type_of_call(call[1], macros), text)
    if _EXPRESSION.search(text):
        return None
    return _read(" ".join(_without_macros(text, macros, strict).split()))


def _type_of_call(word: str, macros: MacroTable) -> str:
    names_type = word in ("decltype", "typeof", "__typeof__") or (
        word in macros and not macros.is_decoration(word)
    )
    return f" {UNKNOWN_TYPE} " if names_type else f" {word}() " if word == "sizeof" else " "


def _without_macros(text: str, macros: MacroTable, strict: bool) -> str:
    """Of `API inline Foo UNUSED`, one word is the type and the rest are macros."""
    specifiers, comma, declarators = text.partition(",")
    separated = re.sub(
        rf"\b({'|'.join(('const', 'volatile', 'static', 'inline', 'constexpr'))})\s*::", r"\1; ::", specifiers
    )
    names = [m for m in re.finditer(QUALIFIED, separated) if m[0] not in KEYWORDS][: -1 if comma else None]
    kept = [name for name in names if not macros.is_decoration(name[0])]
    likely = [name for name in kept if not macros.may_decorate(name[0]) and name[0] != UNKNOWN_TYPE]
    has_keyword_type = _TYPE_KEYWORD.search(specifiers)
    chosen = [] if has_keyword_type else (likely or ([] if strict else kept))[-1:]
    for name in names:
        if name not in chosen:
            separated = separated[: name.start()] + " " * len(name[0]) + separated[name.end() :]
    return separated.replace(";", "") + comma + declarators


@lru_cache(maxsize=4096)
def _read(specifiers: str) -> DeclaredType | None:
    code = f"{specifiers} {_NAME};"
    root = parse(code)
    node = root.child(0)
    if root.has_error or node is None or node.type not in ("declaration", "type_definition"):
        return None
    type_node = node.child_by_field_name("type")
    declarators = node.children_by_field_name("declarator")
    if type_node is None or not declarators:
        return None
    written = _text(code, type_node)
    marks = _text(code, declarators[-1])
    plain = not KEYWORDS.intersection(re.findall(WORD, specifiers)) and "," not in specifiers
    return DeclaredType(
        name=spelling_of(written) or Spelling((written,)),
        reference="&" in marks,
        pointer="*" in marks,
        is_typedef=node.type == "type_definition",
        may_be_expression=plain and specifiers.endswith(("*", "&", ">")),
    )


def _text(code: str, node: Node) -> str:
    return code[node.start_byte : node.end_byte]
