"""What the names in a match mean, and what those of its replacement would mean there."""

import re
from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.lexer import WORD
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind, considered
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import QUALIFIED, FullName, Spelling
from kpsmigrate.cpp.syntax.skeleton import simple_statement_end
from kpsmigrate.kinds.pattern.declining import Declined
from kpsmigrate.kinds.pattern.pattern import WrittenName

_ALIAS_TEMPLATE = re.compile(r"\s*template\s*<(.*)>\s*using\b[^=]*=[^<]*<(.*)>\s*", re.DOTALL)


def means(wanted: Spelling, written: WrittenName) -> bool:
    """Whether a name in the code is the pattern's. Declines where that is not sure."""
    variant, spelling = written.level.variant, written.spelling
    if variant.macro and any(map(variant.macro.has_parameter, spelling.words)):
        return False
    if spelling.words == wanted.words and (spelling.rooted or not wanted.rooted):
        is_bare_call = written.is_called and len(spelling.words) == 1 and not spelling.rooted
        return not (is_bare_call and not written.is_macro and _calls_another(written))
    meanings = variant.source.codebase.lookup.resolve(variant, written.position, spelling)
    verdicts = {_stands_for(meaning, wanted.words) for meaning in meanings}
    full = "::".join(wanted.words)
    if len(verdicts) > 1:
        message = f"This name is {full} in some configurations or expansions only. Edit it by hand."
        raise Declined("pattern-ambiguous", message)
    is_unknown = len(spelling.words) == 1 and not any(meaning.declaration for meaning in meanings)
    if is_unknown and verdicts != {True} and _may_be_found(written, wanted.words):
        message = f"This may be {full}, but no declaration in scope says so. Qualify it, or edit it by hand."
        raise Declined("pattern-ambiguous", message)
    return verdicts == {True}


def _may_be_found(written: WrittenName, full: FullName) -> bool:
    """By its arguments' namespaces, or through surroundings that are unknown."""
    variant = written.level.variant
    return not written.spelling.rooted and (
        variant.source.fragment
        or (written.is_called and _is_declared(variant, written.position, Spelling(full, True)))
    )


def _stands_for(meaning: Binding, full: FullName) -> bool:
    alias = meaning.declaration
    if full in meaning.names or full not in meaning.alias_chain:
        return full in meaning.names
    return alias is None or alias.kind is not Kind.ALIAS or _passes_arguments_on(alias)


def _passes_arguments_on(alias: Declaration) -> bool:
    """`template <class T> using A = n::A<T>` does, and `... = n::A<T*>` is another type."""
    variant = alias.variant
    code = variant.code[
        variant.statement_start(alias.position) : simple_statement_end(variant, alias.position)
    ]
    if not (template := _ALIAS_TEMPLATE.fullmatch(code)):
        return "<" not in code
    parameters = [re.findall(WORD, part.partition("=")[0])[-1:] for part in template[1].split(",")]
    return parameters == [[part.strip(" \t\r\n.")] for part in template[2].split(",")]


def _calls_another(written: WrittenName) -> bool:
    """Inside a class with a member `F`, `F(x)` is a member call."""
    variant, word = written.level.variant, written.spelling.words[0]
    nearer = _nearer_declaration(variant, written.position, word)
    if nearer is None:
        return False
    if _is_declared(variant, _outermost_start(variant, written.position), written.spelling):
        return True
    if nearer.of_class:
        message = f"Here {word} is a member of the class. If the rule means it, edit this call by hand."
        raise Declined("pattern-ambiguous", message)
    return False


def _nearer_declaration(variant: Variant, position: int, word: str) -> Declaration | None:
    """The local or the member that a bare word means."""
    local = next(declarations_of(variant, word).around(position), None)
    if local or variant.macro or not _may_be_in_class(variant, position):
        return local
    declared = (
        m.declaration for m in variant.source.codebase.lookup.resolve(variant, position, Spelling((word,)))
    )
    return next((declaration for declaration in declared if declaration and declaration.of_class), None)


def _may_be_in_class(variant: Variant, position: int) -> bool:
    """Spares reading the headers for code in a free function."""
    if any(head_of(variant, block).bases for block in _blocks_around(variant, position)):
        return True
    return bool(variant.source.codebase.lookup.owners(variant, position))


def _blocks_around(variant: Variant, position: int) -> Iterator[Block]:
    """Up to the nearest namespace."""
    block = variant.block_at(position)
    while block.parent and head_of(variant, block).kind is not BlockKind.NAMESPACE:
        yield block
        block = block.parent


def _outermost_start(variant: Variant, position: int) -> int:
    return variant.statement_start(
        min((block.open for block in _blocks_around(variant, position)), default=position)
    )


def _is_declared(variant: Variant, position: int, spelling: Spelling) -> bool:
    return any(
        meaning.declaration for meaning in variant.source.codebase.lookup.resolve(variant, position, spelling)
    )


def defines(variant: Variant, position: int, name: Spelling) -> bool:
    """Whether a position is in the alias that declares a name: `using New = Old<int>;` has to stay."""
    return any(
        alias.kind is Kind.ALIAS
        and variant.statement_start(alias.position)
        <= position
        < simple_statement_end(variant, alias.position)
        for alias in _own_declarations(variant, name)
    )


def _own_declarations(variant: Variant, name: Spelling) -> list[Declaration]:
    declared = declarations_of(variant, name.words[-1]).all
    return [d for d in declared if (*(d.scope or ()), d.name)[-len(name.words) :] == name.words]


def needs_root(variant: Variant, position: int, name: WrittenName, adds_header: bool) -> bool:
    """Whether a name of the replacement takes a leading `::` here. Declines where it cannot be used."""
    spelling, words = name.spelling, name.spelling.words
    shown = "::".join(words)
    if name.is_called and _function_around(variant, position)[-len(words) :] == words:
        message = f"The replacement would make {shown} call itself. Edit this by hand, or mark it as skipped."
        raise Declined("pattern-recursion", message)
    own = [] if variant.macro else [d for d in _own_declarations(variant, spelling) if not d.is_local]
    if own and own[0].position > position and not _is_declared(variant, position, spelling):
        raise Declined("pattern-unavailable", f"{shown} is declared only further down. Edit this by hand.")
    if variant.macro and variant.macro.has_parameter(words[0]):
        message = f"{words[0]} is a parameter of this macro. Rename the parameter, then run again."
        raise Declined("pattern-unavailable", message)
    if spelling.rooted or (words[0] == "std" and not _has_inner_std(variant)):
        return False
    if len(words) > 1:
        if not variant.source.codebase.lookup.is_hidden(variant, position, words):
            return False
        is_global = words[0] == "std" or adds_header or _is_declared(variant, position, Spelling(words, True))
        return bool(is_global) and not _is_declared(variant, position, spelling)
    is_hidden = name.is_called and _nearer_declaration(variant, position, shown) is not None
    if is_hidden and _is_declared(variant, _outermost_start(variant, position), spelling):
        message = f"Here {shown} means a local or a member. Rename that, or edit this by hand."
        raise Declined("pattern-unavailable", message)
    return False


def _has_inner_std(variant: Variant) -> bool:
    """Spares reading each file's includes, where nothing can hide the standard library."""
    declared = considered(declarations_of(variant, "std").all, scope_only=True)
    scopes = variant.source.codebase.global_lookup.scopes("std", True)
    return scopes is None or any(scopes) or any(each.scope != () for each in declared)


def _function_around(variant: Variant, position: int) -> FullName:
    bodies = [
        block for block in _blocks_around(variant, position) if head_of(variant, block).kind is BlockKind.CODE
    ]
    if not bodies or not bodies[-1].parent:
        return ()
    head = flatten(variant.code[variant.statement_start(bodies[-1].open) : bodies[-1].open])
    called = [name[1] for name in re.finditer(rf"({QUALIFIED})\s*\(", head.partition("=")[0])]
    macros = variant.source.codebase.macros
    name = next((name for name in called if not macros.may_decorate(name)), "")
    return (*(head_of(variant, bodies[-1].parent).scope or ()), *re.findall(WORD, name)) if name else ()
