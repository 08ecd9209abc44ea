"""Macros that open or close blocks, read as the braces that they stand for."""

import re
from collections.abc import Mapping

from kpsmigrate.cpp.preprocess.lexer import WORD, whole_word
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.variant import Variant


def with_macro_braces(variant: Variant, macros: Mapping[str, Macro]) -> Variant:
    """A variant in which the name of each such macro gives way to its unmatched braces."""
    code = list(variant.code)
    heads = {}
    for name, macro in macros.items():
        closed, opened = _unmatched(macro)
        # A namespace that only some configurations open cannot be part of the names in it.
        if any(not each.body.code.strip() for each in variant.source.codebase.macros.definitions(name)):
            opened = [re.sub(r"^\s*namespace\b", "inline namespace", head) for head in opened]
        braces = "}" * closed + "{" * len(opened)
        for use in whole_word(name).finditer(variant.code):
            end, arguments = use.end(), []
            token, position = variant.next_token(end)
            if macro.parameters is not None and token == "(":
                end = variant.closing(position) + 1
                arguments = variant.code[position + 1 : end - 1].split(",")
            if len(braces) > len(name) or (macro.parameters is not None and token != "("):
                continue
            code[use.start() : use.end()] = braces.ljust(len(name))
            if end < len(code) and code[end].isspace():
                code[end] = ";"  # what follows starts a statement
            for number, head in enumerate(opened):
                heads[use.start() + closed + number] = _substitute(head, macro, arguments)
    expanded = Variant(variant.source, "".join(code))
    expanded.macro_heads = heads
    return expanded if expanded.balanced or not variant.balanced else variant


def _unmatched(macro: Macro) -> tuple[int, list[str]]:
    """How many outer blocks a macro closes, and the heads of those that it leaves open."""
    closed = 0
    opened: list[str] = []
    for head, brace in re.findall(r"([^;{}]*+)([;{}]|\Z)", macro.body.code):
        if brace == "{":
            opened.append(head)
        elif brace == "}" and opened:
            opened.pop()
        elif brace == "}":
            closed += 1
    return closed, opened


def _substitute(head: str, macro: Macro, arguments: list[str]) -> str:
    values = dict(zip(macro.parameters or (), arguments, strict=False))
    return re.sub(r"\s*##\s*", "", re.sub(WORD, lambda word: values.get(word[0], word[0]), head))
