"""Completing a partial name from the little that a bare patch shows."""

import re
from functools import cached_property

from kpsmigrate.cpp.preprocess.lexer import WORD, whole_word
from kpsmigrate.cpp.syntax.heads import namespace_at
from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.learn.examples import Examples
from kpsmigrate.learn.naming import Mention

_QUALIFIED = re.compile(rf"(?<![\w:])(?:::)?({WORD}(?:::{WORD})+)")


class ScopeGuesser:
    def __init__(self, examples: Examples) -> None:
        self._examples = examples

    def complete(self, mention: Mention, name: FullName) -> FullName:
        if not self._examples.is_bare or mention.name.rooted or name != mention.name.spelling.words:
            return name
        if len(name) < 2 or mention.declares:
            return name
        return (*(self._spelled_scope(name[:2]) or self._folder_scope(mention, name[0])), *name)

    def _spelled_scope(self, start: FullName) -> FullName:
        """`lib`, for `io::Read` in a patch that also has `lib::io::Read`."""
        scopes = {
            words[:depth]
            for words in self._qualified_names
            for depth in range(1, len(words))
            if words[depth : depth + len(start)] == start
        }
        return scopes.pop() if len(scopes) == 1 else ()

    def _folder_scope(self, mention: Mention, head: str) -> FullName:
        """`lib::ops`, for `io::Read` inside lib::ops in a file that includes from `ops/io/`."""
        variant = mention.variant
        around = namespace_at(variant, mention.name.start)
        folder = whole_word(f"{around[-1]}/{head}") if around else None
        return around if folder and any(folder.search(line.name) for line in variant.source.includes) else ()

    @cached_property
    def _qualified_names(self) -> set[FullName]:
        texts = (example.old.text for example in self._examples.files.values())
        return {tuple(name.split("::")) for text in texts for name in _QUALIFIED.findall(text)}
