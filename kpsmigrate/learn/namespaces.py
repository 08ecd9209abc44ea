"""Whether a namespace moved as a whole. A few examples cannot tell, but the declarations can."""

import re
from collections import Counter

from kpsmigrate.cpp.preprocess.lexer import WORD, whole_word_pattern
from kpsmigrate.cpp.semantics.declarations import Kind
from kpsmigrate.cpp.semantics.index import namespace_members
from kpsmigrate.cpp.syntax.names import FullName, starts_with
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.naming import Mention

_MOST_MEMBERS = 40


def keeps_members(examples: Examples, old: FullName, new: FullName, site: Mention) -> bool:
    """Whether the new tree declares one of the most used members in `old` and not also in `new`."""
    code, source = examples.new, site.variant.source
    member = re.compile(rf"{whole_word_pattern(old[-1])}::({WORD})")
    texts = (
        examples.old.tree.read(path).decode("latin-1") for path in examples.old.files_holding(f"{old[-1]}::")
    )
    uses = Counter(word for text in texts for word in set(member.findall(text)))
    words = sorted(uses, key=lambda word: (-uses[word], word))[:_MOST_MEMBERS]
    return any(
        code.declarations_in_root((*old, word), source)
        and (*old, word) != new[: len(old) + 1]
        and not code.declarations_in_root((*new, word), source)
        for word in words
    )


def keeps_definitions(examples: Examples, old: FullName, new: FullName) -> bool:
    """Whether a header of the new tree still has a class or function in `old` that `new` lacks."""
    code = examples.new
    if starts_with(new, old):
        return False
    files = code.index(old[-1]).openers(old[:-1], code.visibility.headers)
    return any(
        each.scope == old
        and (each.kind is Kind.FUNCTION or (each.kind is Kind.CLASS and each.body))
        and not code.declarations_in_root((*new, each.name), variant.source)
        for path in code.visibility.paths(files)
        for variant in code.source_file(path).variants[:1]
        for each in namespace_members(variant, variant.block_at(0))
    )
