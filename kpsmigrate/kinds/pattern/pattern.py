"""The `from` or `to` of a pattern rule."""

import re
from collections import Counter
from functools import cached_property
from itertools import takewhile
from typing import NoReturn

from kpsmigrate.core.tables import Table
from kpsmigrate.core.text import as_source_text
from kpsmigrate.cpp.preprocess.lexer import (
    KEYWORDS,
    WORD_START,
    is_identifier,
    is_word,
    tokens,
    whole_word_pattern,
)
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.names import Spelling
from kpsmigrate.cpp.syntax.parsing import Setting
from kpsmigrate.cpp.syntax.precedence import COMMA, precedence_of
from kpsmigrate.cpp.syntax.term_reading import term_of
from kpsmigrate.cpp.syntax.terms import CLOSERS, Form, Term, plain_spelling
from kpsmigrate.cpp.syntax.tree import parse_whole
from kpsmigrate.editing.snippets import snippet
from kpsmigrate.kinds.pattern.uses import is_declared, is_use

ANONYMOUS = ("$_", "$$$", "$$$_")
MAX_TOKENS = 250

_CAPTURE = re.compile(r"\w*\$[A-Za-z_]\w*|\$\$\$(?:[A-Za-z_]\w*)?", re.ASCII)
_LITERAL = re.compile(r"""(?s)"[^\s(]*\(.*\)[^\s)]*"|"(?:\\.|[^"\\])*"|'.+'""")
_AS_OPERAND = (Setting.ARGUMENTS, Setting.TYPE, Setting.FUNCTION)
_AS_STATEMENTS = (Setting.FUNCTION,)
_AS_MEMBERS = (Setting.CLASS, Setting.NAMESPACE)


def is_capture(term: Term) -> bool:
    return term.form is Form.WORD and term.text[0] == "$"


def is_list_capture(term: Term) -> bool:
    return term.form is Form.WORD and term.text.startswith("$$$")


def split_family(word: str) -> tuple[str, str]:
    """`CHECK_` and `$OP`, from `CHECK_$OP`. Other words have no second part."""
    prefix, dollar, name = word.partition("$")
    return (prefix, dollar + name) if is_word(prefix) else (word, "")


class Pattern:
    """`root` is its term. That of `: Base` is the name alone, and that of an empty `to` has no parts."""

    def __init__(self, table: Table, key: str, replaces_operand: bool = False) -> None:
        self._table, self._key = table, key
        text = as_source_text(table.text(key).replace("\r\n", "\n").strip())
        self.is_base = text.startswith(":") and not text.startswith("::")
        self.text = text[1:].lstrip() if self.is_base else text
        source = snippet(self.text).source
        self.tokens = list(tokens(source.code))
        self._check_tokens(source)
        self.uses = Counter(split_family(text)[1] or text for _, text in self.tokens if "$" in text)
        self.suffixes = {split_family(text)[1] for _, text in self.tokens} - {""}
        self.ends_in_semicolon = source.code.rstrip().endswith(";")
        is_block = source.code.lstrip().startswith("{") and not replaces_operand
        settings = _AS_STATEMENTS if self.ends_in_semicolon or is_block else _AS_OPERAND
        is_member = bool(self.tokens) and self.tokens[0].text in ("virtual", "explicit", "friend")
        self.root = self._parse(_AS_MEMBERS if is_member else settings)
        self.terms = list(self.root.descendants())
        self.is_statement = not self.tokens or self.ends_in_semicolon or self._ends_in_block()
        self._check_lists()

    def _parse(self, settings: tuple[Setting, ...]) -> Term:
        run = parse_whole(snippet(self.text), *settings)
        if not run.is_readable and settings != _AS_MEMBERS:
            return self._parse(_AS_MEMBERS)
        if not run.is_readable:
            self.fail("cannot be read as C++. Write one expression or type, or whole statements.")
        top = term_of([run])
        if run.setting is Setting.ARGUMENTS and any(part.text == "," for part in top.parts):
            return self._parse(_AS_STATEMENTS)
        return top.slice(0, len(top.parts))

    def _ends_in_block(self) -> bool:
        return self.tokens[-1].text == "}" and self.root.run.setting is not Setting.ARGUMENTS

    @cached_property
    def names(self) -> dict[Term, Spelling]:
        """Those that lookup finds, each with all its qualifiers."""
        spelled = {
            term: spelling
            for term in self.terms
            if (spelling := plain_spelling(term)) and "$" not in term.text and is_use(term)
        }
        return {term: spelling for term, spelling in spelled.items() if term.parent not in spelled}

    @cached_property
    def member_templates(self) -> set[Term]:
        """The names that `template` may precede."""
        members = (
            term for term in self.terms if term.first > 1 and term.before[-1].text in (".", "->", "::")
        )
        return {
            term for term in members if (term.parts[-1].opener if term.parts else term.token_after) == "<"
        }

    @cached_property
    def declared(self) -> list[Term]:
        """The words and captures that it declares."""
        return [term for term in self.terms if term.form is Form.WORD and is_declared(term)]

    @cached_property
    def _fixed(self) -> list[Term]:
        """The terms that every match spells alike, the most telling first. Qualifiers may differ."""
        fixed = [
            term
            for term in self.terms
            if term.form in (Form.TOKEN, Form.WORD, Form.BRACKETS)
            and not is_capture(term)
            and term.text != "::"
            and not (
                term.token_after == "::" and any(name.end > term.end for name in self._names_around(term))
            )
        ]
        return sorted(fixed, key=_commonness)

    def _names_around(self, term: Term) -> list[Term]:
        return [each for each in term.lineage() if each in self.names]

    @cached_property
    def words(self) -> list[str]:
        """What the text of every match holds, the most telling first."""
        return [split_family(term.text)[0] for term in self._fixed if is_word(term.text)]

    @cached_property
    def anchor(self) -> Term | None:
        """Where the search for a match starts. Braces are passed over, since what they hold is read apart."""
        return next(
            (
                term
                for term in self._fixed
                if all(each.opener != "{" for each in term.lineage() if each is not term)
            ),
            None,
        )

    @cached_property
    def needle(self) -> re.Pattern[str]:
        """Matches at the anchor of every match, and at few other places."""
        assert self.anchor
        first, *rest = (text for start, text in self.tokens if start >= self.anchor.start)
        prefix, suffix = split_family(first)
        if suffix or first[0] == '"':
            return re.compile(WORD_START + re.escape(prefix) if suffix else '"')
        head = whole_word_pattern(first) if is_word(first) else re.escape(first)
        return re.compile(r"\s*".join((head, *map(re.escape, takewhile(_is_always_spelled, rest)))))

    def fail(self, problem: str) -> NoReturn:
        self._table.fail(f"`{self._key}` {problem}")

    def _check_tokens(self, source: SourceFile) -> None:
        if len(self.tokens) > MAX_TOKENS:
            self.fail(f"has more than {MAX_TOKENS} tokens. Put a capture in the place of its long parts.")
        if source.directives:
            self.fail("holds a `#`. Patterns are for code, and the include kind for #include lines.")
        for _, text in tokens(self.text):
            if text.startswith("//") or (text.startswith("/*") and not text[2:].endswith("*/")):
                self.fail("holds a comment that would take the code after it along. Write /* ... */.")
            if text[0] in "\"'" and not _LITERAL.fullmatch(text):
                self.fail("has a literal that does not end. Add its closing quote.")
        opened: list[str] = []
        for _, token in self.tokens:
            if "$" in token and not _CAPTURE.fullmatch(token):
                self.fail(f"holds {token}, which is no capture. Write $NAME, or $$$NAME for a list.")
            if token in CLOSERS:
                opened.append(token)
            elif token in CLOSERS.values() and (not opened or CLOSERS[opened.pop()] != token):
                self.fail(f"has a `{token}` that closes nothing. Balance its brackets.")
        if opened:
            self.fail(f"has a `{opened[-1]}` that is never closed. Balance its brackets.")

    def _check_lists(self) -> None:
        for term in filter(is_list_capture, self.terms):
            if term.parent is not term.brackets:
                self.fail(
                    f"has {term.text} outside a list. It stands for whole arguments, as in F({term.text})."
                )
        if self._key == "from" and precedence_of(self.root) == COMMA:
            self.fail("is a list. Write one expression, type or statement, such as the call around it.")


def _commonness(term: Term) -> tuple[bool, bool, bool, int]:
    text = term.opener or term.text
    return not is_word(text), text in KEYWORDS, text in (";", ","), -len(text)


def _is_always_spelled(token: str) -> bool:
    """Names may have qualifiers, a comma may go with an empty list, and a macro's body may lack its `;`."""
    return not is_identifier(token) and token not in ("::", "template", ",", ";", "}") and token[0] != '"'
