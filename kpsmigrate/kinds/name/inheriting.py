"""The name that a class inherits from each of its bases, as in `D() : Base(1) {}`.

It is in sight wherever the base is declared, it hides outer names, and it needs no template arguments.
"""

from collections.abc import Iterator

from kpsmigrate.cpp.preprocess.lexer import whole_word
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.bindings import Binding
from kpsmigrate.cpp.semantics.declarations import Kind, considered
from kpsmigrate.cpp.semantics.index import members_in
from kpsmigrate.cpp.syntax.heads import head_of, namespace_block
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.statements import starts_trailing_return
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site


def inherited_as(site: Site, rules: list[NameRule], bindings: list[Binding], is_found: bool) -> list[Binding]:
    """The bases that a word names, unless it can be rewritten like any other reference.

    `is_found` says that lookup outside the class leads to a rule's `from`.
    """
    name, word = site.name, site.name.parts[-1].text
    if len(name.parts) > 1:  # `Derived::Base`
        return [] if is_found else [binding for binding in bindings if _is_inherited(binding)]
    declared = [binding.declaration for binding in bindings if binding.declaration]
    if name.rooted or any(d.is_local or d.kind is Kind.NAMESPACE for d in declared):
        return []
    if not is_found and all(rule.new[-1] == word for rule in rules):
        return []
    classes = list(_classes_around(site))
    after_bases = {token for variant, body in classes for token in _tokens_after(word, variant, body)}
    if is_found and not after_bases and not (classes and _has_namesake(site, word, bindings)):
        return []
    bases = bases_named(site, word)
    lacks_arguments = "<" in after_bases and site.variant.next_token(name.end)[0] != "<"
    is_same = {base.alias_chain[-1:] for base in bases} <= {binding.alias_chain[-1:] for binding in bindings}
    return [] if is_found and is_same and not lacks_arguments else bases


def bases_named(site: Site, word: str) -> list[Binding]:
    """Those of the nearest class around a site that has any. A class's own name hides them."""
    for variant, body in _classes_around(site):
        if any(name.text == word for name in head_of(variant, body).names[-1:]):
            break
        if bases := site.code.lookup.qualified.ancestors_named(variant, body, word):
            return bases
    return []


def inherits_from_owner(site: Site, rule: NameRule) -> bool:
    """Whether the class around a word, or the one before it, derives from the class of `from`."""
    variant, lookup, (words, rooted) = site.variant, site.code.lookup, site.name.spelling
    if not rule.keeps_scope or len(rule.old) < 2:
        return False
    if len(words) > 1:
        owners = lookup.resolve(variant, site.name.start, Spelling(words[:-1], rooted), scope_only=True)
        classes = [(each.variant, each.body) for _, _, each in owners if each and each.body]
    else:
        classes = [] if rooted else list(_classes_around(site))
    bases = (base for each in classes for base in lookup.qualified.ancestors(*each))
    return any(rule.old[:-1] in base.alias_chain for base in bases)


def _has_namesake(site: Site, word: str, bindings: list[Binding]) -> bool:
    """Whether another class or member type has the name. A class could inherit either."""
    in_headers = site.code.index(word).everywhere(site.code.visibility.headers)
    types = considered([*members_in(site.variant, word), *in_headers], scope_only=True)
    meant = {name for binding in bindings for name in binding.alias_chain}
    return any(
        (*(each.scope or ()), word) not in meant for each in types if each.kind is Kind.CLASS or each.of_class
    )


def may_be_of_object(site: Site, bindings: list[Binding]) -> bool:
    """Whether the `T` of `p->T::f` or `p->operator T()` may mean another thing in the class of the object."""
    variant, name = site.variant, site.name
    mark, at = variant.previous_token(name.start)
    if mark == "operator":
        mark, at = variant.previous_token(at)
    if len(name.parts) > 1 or mark not in (".", "->") or variant.previous_token(at)[0] == "this":
        return False
    return not starts_trailing_return(variant, at) and _has_namesake(site, name.parts[0].text, bindings)


def _is_inherited(binding: Binding) -> bool:
    """Whether a class is reached under a name that neither it nor an alias declares."""
    names, alias_chain, declared = binding
    return (
        declared is not None
        and declared.kind is Kind.CLASS
        and bool(alias_chain)
        and alias_chain[-1] not in names
    )


def _tokens_after(word: str, variant: Variant, body: Block) -> Iterator[str]:
    """What follows a word wherever the head of a class has it."""
    matches = whole_word(word).finditer(variant.code, head_of(variant, body).start, body.open)
    return (variant.next_token(match.end())[0] for match in matches)


def _classes_around(site: Site) -> Iterator[tuple[Variant, Block]]:
    """Those with bases, also that of an out-of-line definition."""
    variant, position = site.variant, site.name.start
    block = variant.block_at(position)
    outermost = namespace_block(variant, block)
    while block is not outermost and block.parent:
        if head_of(variant, block).bases:
            yield variant, block
        block = block.parent
    for _, _, owner in site.code.lookup.owners(variant, position):
        if owner and owner.body and head_of(owner.variant, owner.body).bases:
            yield owner.variant, owner.body
