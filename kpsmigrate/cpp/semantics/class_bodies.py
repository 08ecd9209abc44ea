"""Finding the definitions of a class, and the specialisations of a template, in the whole root."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.raw_patterns import anchored
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of, members_of
from kpsmigrate.cpp.syntax.declarators import CLASSES, declarator_of, whole_name
from kpsmigrate.cpp.syntax.heads import head_of
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.workspace.disk import FileQuery

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

Body = tuple[Variant, Block]

# This only narrows the search to the files in which a class key comes before `A<` or `A::B`.
_WORDS = r"(?:(?:\w++|::) ){0,12}"
_QUALIFIED = rf"(?:<[^{{}};()]*> {_WORDS})?:: (\w++)(?=(?: \w++)*+ [{{:<])"
_AFTER_KEY = rf"(?!\w) (?:\w++ \([^()]*+\) )?{_WORDS}(?:{_QUALIFIED}|(\w++) <)"
_HEADS = [anchored(key, _AFTER_KEY) for key in ("struct", "class", "union")]
APART = FileQuery(
    lambda data: {(m[1] or m[2]).decode("latin-1") for head in _HEADS for m in head.matches(data)},
    "classes defined apart",
)
_FILES: Memo[None, dict[str, list[str]]] = Memo()
_SPECIALISED: Memo[str, bool] = Memo()
_APART: Memo[FullName, tuple[list[Body], list[Body]]] = Memo()
_IN_ROOT: Memo[FullName, list[Body]] = Memo()


def definitions_of(declared: Declaration, user: Variant) -> list[Body]:
    """For a class that is only declared so far, the root is searched."""
    variant = declared.variant
    if declared.body:
        return [(variant, declared.body)]
    if declared.scope is None:
        own = declarations_of(variant, declared.name).all
        return [(variant, each.body) for each in own if each.body and each.end == declared.end]
    return nearest(bodies_named(variant.source.codebase, (*declared.scope, declared.name)), user)


def nearest(bodies: list[Body], user: Variant) -> list[Body]:
    """Several units may each define a class of one name."""
    return [body for body in bodies if body[0].source is user.source] or bodies


def bodies_named(code: Codebase, name: FullName) -> list[Body]:
    known = code.memos[_IN_ROOT]
    if name not in known:
        known[name] = []
        for files in (code.visibility.headers, code.visibility.everything):
            declared = code.index(name[-1]).members(name[:-1], files)
            bodies = [body for each in declared if (body := _body_of(each))]
            known[name] = list(dict.fromkeys(bodies or defined_apart(code, name)))
            if known[name]:
                break
    return known[name]


def _body_of(declared: Declaration) -> Body | None:
    """That of a class, or of the unnamed one that a typedef names."""
    if declared.kind is Kind.CLASS:
        return (declared.variant, declared.body) if declared.body else None
    kind = declared.declarator.type if declared.kind is Kind.ALIAS and declared.declarator else None
    body = kind.field("body") if kind and not kind.field("name") else None
    return (declared.variant, declared.variant.block_at(body.start + 1)) if body else None


def specialisations_of(code: Codebase, name: FullName) -> list[Body]:
    return _apart(code, name)[1]


def may_be_lacking(member: Declaration | None) -> bool:
    """Whether a member of a template is missing from its primary or from one of its specialisations."""
    if member is None or not member.of_class or not member.scope:
        return False
    code = member.variant.source.codebase
    special = specialisations_of(code, member.scope)
    return bool(special) and not all(
        any(each.start == body.open for each in members_of(variant, member.name))
        for variant, body in (*special, *bodies_named(code, member.scope))
    )


def defined_apart(code: Codebase, name: FullName) -> list[Body]:
    return _apart(code, name)[0]


def is_of_template(member: Declaration) -> bool:
    """Whether its full name cannot be written without template arguments."""
    variant = member.variant
    body = variant.block_at(member.position)
    bracket = node_at(variant, body.open) if member.of_class and body.parent else None
    return bracket is not None and any(each.type == "template_declaration" for each in bracket.ancestors())


def is_specialised(code: Codebase, word: str) -> bool:
    """Whether some template declares a function or variable of this name as `f<int>` or `A<int>::f`."""
    known = code.memos[_SPECIALISED]
    if word not in known:
        paths = code.files_naming([word])[word]
        variants = (each for path in paths for each in code.source_file(path).variants)
        known[word] = any(
            _specialises(variant, match.start(), word)
            for variant in variants
            for match in whole_word(word).finditer(variant.code)
        )
    return known[word]


def _specialises(variant: Variant, position: int, word: str) -> bool:
    before, after = variant.previous_token(position)[0], variant.next_token(position + len(word))[0]
    first = variant.next_token(variant.statement_start(position))[0]
    node = node_at(variant, position) if first == "template" and (before == "::" or after == "<") else None
    return bool(node and declarator_of(node))


def _apart(code: Codebase, name: FullName) -> tuple[list[Body], list[Body]]:
    """The definitions that name a class as `A::B` does, and those that specialise it."""
    known = code.memos[_APART]
    if name not in known:
        known[name] = [], []
        plain, special = known[name]
        sources = [code.source_file(path) for path in _files(code).get(name[-1], ())]
        in_macros = [macro.body for source in sources for macro in source.macros_holding(name[-1])]
        for variant in (*(each for source in sources for each in source.variants[:1]), *in_macros):
            for body, has_arguments in _heads_naming(variant, name[-1]):
                if variant.macro or head_of(variant, body).scope == name:
                    (special if has_arguments else plain).append((variant, body))
    return known[name]


def _heads_naming(variant: Variant, word: str) -> Iterator[tuple[Block, bool]]:
    for match in whole_word(word).finditer(variant.code):
        before, after = variant.previous_token(match.start())[0], variant.next_token(match.end())[0]
        is_possible = before == "::" or (after == "<" and before.isidentifier())
        if is_possible and (node := _in_class_head(variant, match.start())):
            yield node, after == "<"


def _in_class_head(variant: Variant, position: int) -> Block | None:
    start = variant.code[variant.statement_start(position) : position]
    word = node_at(variant, position) if "struct" in start or "class" in start or "union" in start else None
    name = word and whole_name(word)
    holder = name and name.parent
    body = (
        holder.field("body") if holder and holder.type in CLASSES and holder.field("name") == name else None
    )
    return variant.block_at(body.start + 1) if body else None


def _files(code: Codebase) -> dict[str, list[str]]:
    known = code.memos[_FILES]
    if not known:
        known[None] = defaultdict(list)
        for path, words in code.tree.gather(APART, code.files).items():
            for word in words:
                known[None][word].append(path)
    return known[None]
