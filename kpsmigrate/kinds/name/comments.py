"""Names outside code: those that comments spell with `::`, and the operands of pragmas."""

import re

from kpsmigrate.core.edits import replace
from kpsmigrate.core.outcomes import Change, Remark
from kpsmigrate.cpp.preprocess.lexer import WORD, WORD_CHARACTERS
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.names import Spelling, starts_with, written
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.rule import NameRule

_MAX_QUALIFIER = 200
_QUALIFIER = re.compile(rf"(>?::)?(?:(?<![{WORD_CHARACTERS}])[{WORD_CHARACTERS}]++::)*+\Z")
_CONTINUATION = re.compile(rf"(?:::~?{WORD})*")
_CLOSING_COMMENT = re.compile(r"\};?\s*/[/*]+\s*(?:end\s+(?:of\s+)?)?namespace\s+$", re.IGNORECASE)


def rename_in_text(
    moves: Moves, rule: NameRule, source: SourceFile, text_start: int, offset: int, *, is_prose: bool
) -> Change | None:
    text, word = source.text, rule.old[-1]
    qualifier = _QUALIFIER.search(text[max(text_start, offset - _MAX_QUALIFIER) : offset])
    following = _CONTINUATION.match(text, offset + len(word))
    assert qualifier and following
    if (is_prose and not (qualifier[0] or following[0])) or qualifier[1] == ">::":
        return None
    start = offset - len(qualifier[0]) + len(qualifier[1] or "")
    spelling = Spelling(tuple(text[start : offset + len(word)].split("::")), bool(qualifier[1]))
    whole = (*spelling.words, *following[0].split("::")[1:])
    if starts_with(whole, rule.new) and not starts_with(rule.old, rule.new):
        return None
    # The comment that closes a namespace block changes with that block.
    if _CLOSING_COMMENT.search(text, max(0, start - 40), start):
        return None
    if not _means_old(rule, source, offset, spelling):
        return None
    start, new = (offset, rule.new[-1]) if rule.keeps_scope else (start, written(moves.renamed(rule.old)))
    return (Remark if is_prose else Change)(
        rule.id, source.path, start, (replace(start, offset + len(word), new),)
    )


def _means_old(rule: NameRule, source: SourceFile, offset: int, spelling: Spelling) -> bool:
    words = spelling.words
    if (words == rule.old and len(words) > 1) or not source.variants:
        return words == rule.old
    bindings = source.codebase.lookup.resolve(source.variants[0], offset, spelling)
    if any(rule.old in binding.names for binding in bindings):
        return True
    # Prose needs no declaration in sight.
    is_unknown = all(binding.names == (words,) and not binding.declaration for binding in bindings)
    return is_unknown and len(words) > 1 and not spelling.rooted and rule.old[-len(words) :] == words
