"""The name that a class inherits from each of its bases, as in `D() : Base(1) {}`.

It is in sight wherever the base is declared, it hides outer names, and it needs no template arguments.
"""

from collections.abc import Iterator

from kpsmigrate.cpp.declarations import Kind
from kpsmigrate.cpp.heads import head_of, namespace_block
from kpsmigrate.cpp.lexer import whole_word
from kpsmigrate.cpp.meanings import Meaning
from kpsmigrate.cpp.view import Block, View
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.kinds.name.sites import Site


def inherited_as(site: Site, rules: list[NameRule], meanings: list[Meaning], is_found: bool) -> list[Meaning]:
    """The bases that a word names, unless it can be rewritten like any other reference.

    `is_found` says that lookup outside the class leads to a rule's `from`.
    """
    name, word = site.name, site.name.parts[-1].text
    if len(name.parts) > 1:  # `Derived::Base`
        return [] if is_found else [meaning for meaning in meanings if _is_inherited(meaning)]
    declared = [meaning.declaration for meaning in meanings if meaning.declaration]
    if name.rooted or any(d.is_local or d.kind is Kind.NAMESPACE for d in declared):
        return []
    if not is_found and all(rule.new[-1] == word for rule in rules):
        return []
    classes = list(_classes_around(site))
    after_bases = {token for view, body in classes for token in _tokens_after(word, view, body)}
    if is_found and not after_bases:
        return []
    ancestors = (base for each in classes for base in site.code.lookup.qualified.ancestors(*each))
    bases = [base for base in ancestors if base.trail and base.trail[-1][-1] == word]
    lacks_arguments = "<" in after_bases and site.view.next_token(name.end)[0] != "<"
    is_same = {base.trail[-1:] for base in bases} <= {meaning.trail[-1:] for meaning in meanings}
    return [] if is_found and is_same and not lacks_arguments else bases


def _is_inherited(meaning: Meaning) -> bool:
    """Whether a class is reached under a name that neither it nor an alias declares."""
    names, trail, declared = meaning
    return declared is not None and declared.kind is Kind.CLASS and bool(trail) and trail[-1] not in names


def _tokens_after(word: str, view: View, body: Block) -> Iterator[str]:
    """What follows a word wherever the head of a class has it."""
    matches = whole_word(word).finditer(view.code, head_of(view, body).start, body.open)
    return (view.next_token(match.end())[0] for match in matches)


def _classes_around(site: Site) -> Iterator[tuple[View, Block]]:
    """Those with bases, also that of an out-of-line definition."""
    view, position = site.view, site.name.start
    block = view.block_at(position)
    outermost = namespace_block(view, block)
    while block is not outermost and block.parent:
        if head_of(view, block).bases:
            yield view, block
        block = block.parent
    for _, _, owner in site.code.lookup.owners(view, position):
        if owner and owner.body and head_of(owner.view, owner.body).bases:
            yield owner.view, owner.body
