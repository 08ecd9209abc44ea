"""The macros of a whole root, by name."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from itertools import islice, product
from typing import TYPE_CHECKING

from kpsmigrate.cpp.preprocess.directives import exclusive
from kpsmigrate.cpp.preprocess.lexer import KEYWORDS, WORD, is_identifier, word_set
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.raw_macros import DEFINITIONS, RawMacros
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder

if TYPE_CHECKING:
    from kpsmigrate.cpp.codebase import Codebase
    from kpsmigrate.cpp.preprocess.source_file import SourceFile

TYPE_KEYWORDS = frozenset(
    ("auto", "bool", "char", "double", "float", "int", "long", "short", "unsigned", "void")
)
_ATTRIBUTES = ("__global__", "__device__", "__host__", "__forceinline__", "__shared__", "__constant__")
# `_stati64` and its kin are what one platform calls a type or function.
_RESERVED = re.compile(r"_(?:[_A-Z]|cdecl|stdcall|fastcall|inline|declspec)")
_QUALIFIED_NAME = re.compile(f"{WORD}(::{WORD})*")
_CONSTANT = re.compile(r"[-+~!(.'\d]")
_STATEMENT_STARTS = ("", "for", "while", "if", "switch", "_Pragma", "__pragma")
_MOST_READINGS = 16
_SPECIFIERS = KEYWORDS | {"final", "override", "sealed"}


class MacroTable:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self.memos = code.memos
        self._definitions: dict[str, list[Macro]] = {}
        self._decorations: dict[str, bool] = {}
        self._wraps_name = cache(self._find_wraps_name)
        self.words_from = cache(self._find_words_from)
        self._reaching: dict[str, WordFinder] = {}

    @cached_property
    def _raw(self) -> RawMacros:
        tree = self._code.tree
        return tree.derive(RawMacros, tree.gather(DEFINITIONS, self._code.files))

    def __contains__(self, name: str) -> bool:
        return bool(self.definitions(name))

    def definitions(self, name: str) -> list[Macro]:
        if name not in self._raw.paths:
            return []
        if name not in self._definitions:
            source_files = map(self._code.source_file, dict.fromkeys(self._raw.paths[name]))
            self._definitions[name] = [
                macro for source_file in source_files for macro in source_file.macros_named(name)
            ]
        return self._definitions[name]

    def mentioning(self, word: str) -> list[Macro]:
        """The macros in whose definitions a word may stand."""
        return self._defined_at(self._raw.holders([word]))

    def bodies_holding(self, words: Iterable[str]) -> list[tuple[str, bytes]]:
        """The name and raw text of each definition in which one of the words stands."""
        return self._raw.bodies_holding(words)

    def pasting(self, word: str) -> list[Macro]:
        """The macros that paste a parameter to text that a word holds."""
        return self._defined_at(self._raw.pasting(word.encode("latin-1")))

    def joining(self) -> list[Macro]:
        """The macros that paste their parameters together, as `#define CAT(a, b) a##b` does."""
        return self._defined_at(self._raw.joining)

    def _defined_at(self, places: Iterable[tuple[str, str]]) -> list[Macro]:
        return [macro for name, path in places for macro in self._code.source_file(path).macros_named(name)]

    def reaching(self, word: str) -> WordFinder:
        """Finds the names of macros that may expand to `word`, directly or through others."""
        if word not in self._reaching:
            self._reaching[word] = WordFinder(self.names_reaching({word}))
        return self._reaching[word]

    def names_reaching(self, words: Collection[str]) -> set[str]:
        names: set[str] = set()
        while words := {name for name, _ in self._raw.holders(words)} - names:
            names |= words
        return names

    def _find_words_from(self, name: str) -> set[str]:
        """All that a macro's bodies hold, also through other macros."""
        words, pending = set[str](), [name]
        while pending:
            bodies = (macro.body.code for macro in self.definitions(pending.pop()))
            new = {word for code in bodies for word in word_set(code)} - words
            words |= new
            pending += new
        return words

    def with_expansions(self, code: str) -> set[str]:
        """The words of some code, and those that its macros hold."""
        words = word_set(code)
        return words.union(*map(self.words_from, self._raw.paths.keys() & words))

    def files_mentioning(self, words: Iterable[str]) -> set[str]:
        """Those that may define a macro with one of the words in its body."""
        return {path for _, path in self._raw.holders(filter(None, words))}

    @cached_property
    def unbalanced(self) -> dict[str, Macro]:
        """The macros that open or close a block, such as `BEGIN_NAMESPACE`."""
        found: dict[str, Macro] = {}
        for name in self._raw.unbalanced:
            # A unit that defines such macros for itself may pair them otherwise than the headers do.
            shared = [macro for macro in self.definitions(name) if is_header(macro.source.path)]
            for macro in shared or self.definitions(name):
                if macro.body.code.count("{") != macro.body.code.count("}"):
                    found.setdefault(name, macro)
        return found

    @cached_property
    def namespace_openers(self) -> list[str]:
        """The macros through which a file can open a namespace without spelling its name."""
        return [name for name, macro in self.unbalanced.items() if "namespace" in macro.body.code]

    def count(self, name: str) -> int:
        """At most how many definitions a name has. Reads no file."""
        return len(self._raw.paths.get(name, ()))

    def namespaces_named_by(
        self, word: str, source: SourceFile, offset: int, replaced: tuple[str, ...] = ()
    ) -> list[tuple[str, ...]]:
        """The components that `namespace WORD {` opens, for each definition that the word may have."""
        macros = () if word in replaced else self.naming_scope(word, source, offset)
        bodies = dict.fromkeys("".join(macro.body.code.split()) for macro in macros)
        readings: list[tuple[str, ...]] = []
        for body in filter(_QUALIFIED_NAME.fullmatch, bodies):
            parts = (self.namespaces_named_by(p, source, offset, (*replaced, word)) for p in body.split("::"))
            readings += (sum(choice, ()) for choice in islice(product(*parts), _MOST_READINGS))
        return readings or [(word,)]

    def naming_scope(self, word: str, source: SourceFile, offset: int) -> list[Macro]:
        """The definitions that replace a word where it names a namespace or class.

        A unit may rename a library for itself, with `#define lib lib_copy` above its includes. For all
        other readers the word stays. A word in capitals is a header's parameter, and has no such reader.
        """
        return [
            macro
            for macro in self.active(word, source, offset)
            if macro.parameters is None
            and (word.isupper() or is_header(macro.source.path) or macro.source.path == source.path)
        ]

    def active(self, name: str, source: SourceFile, offset: int) -> list[Macro]:
        """The definitions that a use of a macro can mean."""
        if name not in self._raw.paths and not source.macros:
            return []
        own = source.macros_named(name)
        if not source.directive_at(offset):
            conditionals = source.conditionals
            arms = conditionals.at(offset)
            own = [
                m for m in own if m.body_start < offset and not exclusive(conditionals.at(m.body_start), arms)
            ]
            for count in range(1, len(own) + 1):
                if conditionals.cover([conditionals.at(macro.body_start) for macro in own[-count:]], arms):
                    return own[-count:]
        elsewhere = [macro for macro in self.definitions(name) if macro.source.path != source.path]
        if not elsewhere:
            return own
        first = elsewhere[0].source
        if not own and is_header(first.path) and elsewhere[-1].source is first:  # all in one header
            return elsewhere
        visibility = self._code.visibility
        files = visibility.at(source, offset, everything=bool(source.directive_at(offset)))
        visible = [macro for macro in elsewhere if visibility.bit(macro.source.path) & files]
        # A header that is not reached may still come in through a generated or forced include.
        fallback = [macro for macro in elsewhere if is_header(macro.source.path) or is_header(source.path)]
        return own + visible or fallback

    def may_decorate(self, word: str) -> bool:
        """As `is_decoration`, and going by its spelling for a word that the root does not define."""
        if word in self:
            return self.is_decoration(word)
        return word.startswith("__") or (len(word) > 2 and word.isupper() and word.isidentifier())

    def stands_for_no_name(self, word: str) -> bool:
        """Whether a word is a macro for attributes that, unlike one for a namespace, qualifies nothing."""
        if word in _ATTRIBUTES:
            return True
        if not self.is_decoration(word):
            return False
        bodies = (macro.body.code.strip(": \t") for macro in self.definitions(word))
        return not any(is_identifier(b) and b not in _ATTRIBUTES and b not in self for b in bodies)

    def starts_statement(self, name: str, callers: tuple[str, ...] = ()) -> bool:
        """Whether a macro is a statement or its head, so that `EACH(p) *p = 0;` has no product."""
        for body in (macro.body for macro in self.definitions(name) if name not in callers):
            first = body.next_token(0)[0]
            if first in _STATEMENT_STARTS or body.code.rstrip().endswith(";"):
                return True
            if self.starts_statement(first, (*callers, name)):
                return True
        return False

    def has_any(self, words: set[str]) -> bool:
        return not self._raw.paths.keys().isdisjoint(words)

    def has_wrapper(self, words: set[str]) -> bool:
        """Whether one is a macro that only adds an attribute to a name, as `UNUSED(x)` may."""
        return any(map(self._wraps_name, self._raw.paths.keys() & words))

    def _find_wraps_name(self, name: str) -> bool:
        for macro in self.definitions(name):
            first, at = macro.body.next_token(0)
            if macro.parameters == (first,) and macro.body.next_token(at + len(first))[0] == "__attribute__":
                return True
        return False

    def has_decoration(self, words: set[str]) -> bool:
        return any(map(self.is_decoration, self._raw.paths.keys() & words))

    def is_decoration(self, name: str) -> bool:
        """Whether a word is a macro for attributes, specifiers or statements, and so is no type."""
        if name not in self._decorations:
            self._decorations[name] = False  # a macro may name itself
            definitions = self.definitions(name)
            self._decorations[name] = bool(definitions) and all(map(self._decorates, definitions))
        return self._decorations[name]

    def _decorates(self, macro: Macro) -> bool:
        body = macro.body.code.strip()
        if body.endswith("}") and macro.body.next_token(0)[0] in ("struct", "union", "enum", "class"):
            return False
        is_label = body.endswith(":") and not body.endswith("::")
        if body.endswith((";", "{", "}", "]]", '"')) or is_label or re.match(":[^:]", body):
            return True
        if macro.parameters is None and _CONSTANT.match(body):
            return False
        words = re.findall(WORD, re.sub(r"\(.*\)", " ", body, flags=re.DOTALL))
        return "decltype" not in words and all(
            word not in TYPE_KEYWORDS
            and (word in _SPECIFIERS or _RESERVED.match(word) or self.is_decoration(word))
            for word in words
        )
