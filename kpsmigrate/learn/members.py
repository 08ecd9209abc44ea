"""Whether a namespace moved as a whole. A few examples cannot tell, but the declarations can."""

import re
from collections import Counter

from kpsmigrate.cpp.preprocess.lexer import WORD, whole_word_pattern
from kpsmigrate.cpp.syntax.names import FullName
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
