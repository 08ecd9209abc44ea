"""What the names in a match mean, and what those of its replacement would mean there."""

from collections.abc import Iterator, Sequence

from kpsmigrate.core.text import readable
from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import TYPES, Declaration, Kind, considered
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import FullName, Spelling
from kpsmigrate.cpp.syntax.precedence import node_type
from kpsmigrate.cpp.syntax.term_reading import term_at
from kpsmigrate.cpp.syntax.terms import Form, Term, may_be_macro, plain_spelling
from kpsmigrate.cpp.types.type_pattern import TypePattern
from kpsmigrate.kinds.pattern.declining import Declined
from kpsmigrate.kinds.pattern.matching import Capture
from kpsmigrate.kinds.pattern.pattern import Pattern
from kpsmigrate.kinds.pattern.uses import is_called, is_declared

_ALIASES = ("alias_declaration", "type_definition")


def means(wanted: Spelling, written: Term, is_whole_match: bool) -> bool:
    """Whether a name in the code is the pattern's. Declines where that is not sure."""
    variant, spelling = written.variant, plain_spelling(written)
    if not spelling or (variant.macro and any(map(variant.macro.has_parameter, spelling.words))):
        return False
    if spelling.words == wanted.words and (spelling.rooted or not wanted.rooted):
        may_be_hidden = written.form is Form.WORD and (is_whole_match or is_called(written))
        return not (may_be_hidden and not may_be_macro(variant, written.text) and _means_another(written))
    meanings = variant.source.codebase.lookup.resolve(variant, written.start, spelling)
    verdicts = {_stands_for(meaning, wanted.words) for meaning in meanings}
    full = "::".join(wanted.words)
    if len(verdicts) > 1:
        message = f"This name is {full} in some configurations or expansions only. Edit it by hand."
        raise Declined("pattern-ambiguous", message)
    is_c_function = spelling.words == ("std", full) and full in standard_library().global_names
    if is_c_function and not _is_declared(variant, written.start, wanted):
        message = f"This is C++'s name for {full}. Edit it by hand, or give it a rule."
        raise Declined("pattern-ambiguous", message)
    is_unknown = written.form is Form.WORD and not any(meaning.declaration for meaning in meanings)
    if is_unknown and verdicts != {True} and _may_be_found(written, wanted.words):
        message = f"This may be {full}, but no declaration in scope says so. Qualify it, or edit it by hand."
        raise Declined("pattern-ambiguous", message)
    return verdicts == {True}


def has_types(capture: Capture, entries: Sequence[TypePattern], new: Pattern | None) -> bool:
    """Declines where the capture's type is unknown."""
    from kpsmigrate.cpp.types.matching import expression_has_type  # most rules never need it

    term = capture.term
    verdict = expression_has_type(term.variant, term.start, term.end, entries)
    if verdict is None:
        wanted = " or ".join("::".join(entry.globs) for entry in entries if not entry.excludes)
        advice = f"write {readable(new.text)}" if new and new.text else "edit this by hand"
        message = f"The type of {capture.name} is unknown. If it is {wanted or 'not excluded'}, {advice}."
        raise Declined("pattern-unknown-type", message)
    return verdict


def _may_be_found(word: Term, full: FullName) -> bool:
    """By its arguments' namespaces, or through surroundings that are unknown."""
    variant = word.variant
    return variant.source.fragment or (
        is_called(word) and _is_declared(variant, word.start, Spelling(full, True))
    )


def _stands_for(meaning: Binding, full: FullName) -> bool:
    alias = meaning.declaration
    if full in meaning.names or full not in meaning.alias_chain:
        return full in meaning.names
    return alias is None or alias.kind is not Kind.ALIAS or _passes_arguments_on(alias)


def _passes_arguments_on(alias: Declaration) -> bool:
    """`template <class T> using A = n::A<T>` does, and `... = n::A<T*>` is another type."""
    statement = term_at(alias.variant, alias.position).parent
    if not statement or "<" not in statement.code:
        return True
    if node_type(statement.parent) != "template_declaration":
        return False
    parameters = next(part for part in statement.before if part.opener).parts
    names = [next((word.text for word in each.parts if is_declared(word)), "") for each in parameters]
    target = statement.parts[-2]
    arguments = target.parts[-1].parts if target.form is Form.NAME else []
    return names == ["".join(argument.code.split()).rstrip(".") for argument in arguments]


def _means_another(word: Term) -> bool:
    """Inside a class with a member `F`, `F(x)` is a member call."""
    variant = word.variant
    nearer = nearer_declaration(variant, word.start, word.text)
    if nearer is None or (nearer.kind is Kind.FUNCTION and not nearer.of_class):
        return False  # a function that a block declares is that of the namespace
    if _is_declared(variant, _outermost_start(variant, word.start), Spelling((word.text,))):
        return True
    if nearer.of_class:
        message = f"Here {word.text} is a member of the class. If the rule means it, edit this by hand."
        raise Declined("pattern-ambiguous", message)
    return False


def nearer_declaration(variant: Variant, position: int, word: str) -> Declaration | None:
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


def defines(term: Term, name: Spelling) -> bool:
    """Whether a term is in the alias that declares a name: `using New = Old<int>;` has to stay."""
    aliases = [each.position for each in _own_declarations(term.variant, name) if each.kind is Kind.ALIAS]
    statements = (each for each in term.lineage() if each.type in _ALIASES) if aliases else ()
    return any(each.start <= position < each.end for each in statements for position in aliases)


def _own_declarations(variant: Variant, name: Spelling) -> list[Declaration]:
    declared = declarations_of(variant, name.words[-1]).all
    return [d for d in declared if (*(d.scope or ()), d.name)[-len(name.words) :] == name.words]


def needs_root(variant: Variant, position: int, spelling: Spelling, adds_header: bool) -> bool:
    """Whether a name of the replacement takes a leading `::` here. Declines where it cannot be used."""
    words = spelling.words
    shown = "::".join(words)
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
    is_hidden = nearer_declaration(variant, position, shown) is not None
    if is_hidden and _is_declared(variant, _outermost_start(variant, position), spelling):
        message = f"Here {shown} means a local or a member. Rename that, or edit this by hand."
        raise Declined("pattern-unavailable", message)
    return False


def _has_inner_std(variant: Variant) -> bool:
    """Spares reading each file's includes, where nothing can hide the standard library."""
    declared = considered(declarations_of(variant, "std").all, scope_only=True)
    scopes = variant.source.codebase.global_lookup.scopes("std", True)
    return scopes is None or any(scopes) or any(each.scope != () for each in declared)


def is_qualified_field(term: Term) -> bool:
    """After `&`, such a name gives a pointer to a member and not its address."""
    spelling, variant = plain_spelling(term), term.variant
    if not spelling or len(spelling.words) < 2:
        return False
    bindings = variant.source.codebase.lookup.resolve(variant, term.start, spelling)
    declared = filter(None, (each.declaration for each in bindings))
    return any(each.of_class and each.kind is Kind.FIELD for each in declared)


def names_type(site: Term, name: Spelling) -> bool:
    """Whether a name would be that of a type, if it were written at a site."""
    bindings = site.variant.source.codebase.lookup.resolve(site.variant, site.start, name)
    kinds = {binding.declaration.kind for binding in bindings if binding.declaration}
    if not kinds and name.words[0] == "std":
        from kpsmigrate.cpp.types.standard import description  # few rules need it

        kinds = {each.kind for each in declarations_of(description().variants[0], name.words[-1]).all}
    return not kinds.isdisjoint(TYPES)
