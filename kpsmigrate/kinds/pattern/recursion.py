"""Matches in the definition of what the replacement uses."""

from kpsmigrate.cpp.preprocess.lexer import is_identifier, positions_of, word_set
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.names import Spelling, written
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.cpp.types.circularity import is_circular
from kpsmigrate.kinds.pattern.declining import Declined
from kpsmigrate.kinds.pattern.matching import Match
from kpsmigrate.kinds.pattern.rule import PatternRule


def check_recursion(rule: PatternRule, match: Match) -> None:
    variant, position = match.term.variant, match.term.start
    for name in rule.new_names.values():
        if is_circular(variant, position, name):
            raise _recursion(written(name.words))
    for operand, operation in rule.new_operations:
        texts = (capture.term.code for capture in match.captures if capture.name == operand)
        words = word_set(next(texts, operand))
        if is_identifier(operation):
            if words == {"this"} and is_circular(variant, position, Spelling((operation,))):
                raise _recursion(operation)
        elif len(words) == 1 and _is_own_operand(variant, position, operation, *words):
            raise _recursion(f"the operator `{operation}`")


def _is_own_operand(variant: Variant, position: int, symbol: str, word: str) -> bool:
    """Whether a word is `this` or a parameter, in a function that overloads an operator."""
    block = variant.block_at(position)
    while block.parent:
        start = variant.statement_start(block.open)
        head = variant.code[start : block.open]
        for offset in positions_of(head, "operator"):
            keyword = node_at(variant, start + offset)
            name = "".join(keyword.parent.text.split()) if keyword and keyword.parent else ""
            if name.rstrip("]") == f"operator{symbol}" and (word == "this" or word in word_set(head)):
                return True
        block = block.parent
    return False


def _recursion(name: str) -> Declined:
    message = f"The replacement may make {name} use itself. Edit this by hand, or mark it as skipped."
    return Declined("pattern-recursion", message)
