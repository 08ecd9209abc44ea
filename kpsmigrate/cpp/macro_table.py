"""The macros of a whole root, by name."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from kpsmigrate.cpp.lexer import KEYWORDS, WORD, whole_word
from kpsmigrate.cpp.macros import Macro

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase

# Only says where to look: a match in a comment or a string has no macro in the file's outline.
_DEFINE = re.compile(
    rb"define(?:[ \t]|\\\r?\n)++([\w$\x80-\xff]+)([^\n]*+(?:(?:(?<=\\)|(?<=\\\r))\n[^\n]*+)*+)"
)
_TYPE_KEYWORDS = frozenset(
    ("auto", "bool", "char", "double", "float", "int", "long", "short", "unsigned", "void")
)


class MacroTable:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._decorations: dict[str, bool] = {}

    @cached_property
    def _raw_bodies(self) -> dict[str, list[tuple[str, bytes]]]:
        bodies = defaultdict(list)
        read = self._code.tree.read
        for path in self._code.files:
            data = read(path)
            if b"define" in data:
                for name, body in _DEFINE.findall(data):
                    bodies[name.decode("latin-1")].append((path, body))
        return dict(bodies)

    def __contains__(self, name: str) -> bool:
        return name in self._raw_bodies and bool(self.definitions(name))

    def definitions(self, name: str) -> list[Macro]:
        paths = dict.fromkeys(path for path, _ in self._raw_bodies.get(name, ()))
        return [macro for path in paths for macro in self._code.outline(path).macros_named(name)]

    def mentioning(self, word: str) -> list[Macro]:
        """The macros with `word` in the code of their bodies, other than as a parameter."""
        encoded, pattern = word.encode("latin-1"), whole_word(word)
        return [
            macro
            for name, bodies in self._raw_bodies.items()
            for path in dict.fromkeys(path for path, body in bodies if encoded in body)
            for macro in self._code.outline(path).macros_named(name)
            if pattern.search(macro.body.code) and not macro.has_parameter(word)
        ]

    @cached_property
    def unbalanced(self) -> dict[str, Macro]:
        """The macros that open or close a block, such as `BEGIN_NAMESPACE`."""
        found = {}
        for name, bodies in self._raw_bodies.items():
            if any(body.count(b"{") != body.count(b"}") for _, body in bodies):
                for macro in self.definitions(name):
                    if macro.body.code.count("{") != macro.body.code.count("}"):
                        found.setdefault(name, macro)
        return found

    def is_decoration(self, name: str) -> bool:
        """Whether a word is a macro that stands for attributes, specifiers or statements, and so is no type."""
        if name not in self._decorations:
            self._decorations[name] = False  # a macro may name itself
            definitions = self.definitions(name)
            self._decorations[name] = bool(definitions) and all(map(self._decorates, definitions))
        return self._decorations[name]

    def _decorates(self, macro: Macro) -> bool:
        body = macro.body.code.strip()
        if body.endswith((";", "{", "}", "]]", '"')):
            return True
        words = re.findall(WORD, re.sub(r"\(.*\)", " ", body, flags=re.DOTALL))
        return "decltype" not in words and all(
            word not in _TYPE_KEYWORDS and (word in KEYWORDS or word[0] == "_" or self.is_decoration(word))
            for word in words
        )
