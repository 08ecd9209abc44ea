"""Qualified names as they are spelled."""

from typing import NamedTuple

from kpsmigrate.cpp.preprocess.lexer import Token, is_identifier, is_word
from kpsmigrate.cpp.preprocess.open_macros import open_use_ending_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.syntax.declarators import CLASSES
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.parsing import Setting
from kpsmigrate.cpp.syntax.tree import node_at, parse_fragment, run_around

FullName = tuple[str, ...]  # the components, from the global namespace

_SEGMENTS = ("qualified_identifier", "nested_namespace_specifier")
_WRAPPERS = ("type_descriptor", "dependent_type", "dependent_name")


class Spelling(NamedTuple):
    words: tuple[str, ...]
    rooted: bool = False  # has a leading `::`


class Name(NamedTuple):
    """A name in a variant, up to the component that it was read from."""

    parts: tuple[Token, ...]
    spelling: Spelling
    start: int  # at the leading `::`, if there is one
    end: int
    before: str  # the token before it

    @property
    def rooted(self) -> bool:
        return self.spelling.rooted

    @property
    def is_member_access(self) -> bool:
        return self.before in (".", "->")

    @property
    def is_dependent(self) -> bool:
        """Whether it continues something that is no name, as in `decltype(x)::y`."""
        return self.before == "::"


def spelling_in(node: Node) -> Spelling | None:
    """The name that is the whole of a type or expression, without template arguments. None for `T*`."""
    words: list[str] = []
    is_rooted = False
    pending = [node]
    while pending:
        part = pending.pop()
        if is_identifier(part.text):
            words.append(part.text)
        elif part.type in _SEGMENTS:
            is_rooted = is_rooted or (not words and part.text.startswith("::"))
            pending += reversed(part.children)
        elif part.type in _WRAPPERS and not part.field("declarator"):
            pending.append(part.field("type") or part.children[-1])
        elif part.type.startswith("template_") or part.type in CLASSES:
            if (name := part.field("name")) is None:
                return None
            pending.append(name)
        else:
            return None
    return Spelling(tuple(words), is_rooted)


def spelling_between(variant: Variant, start: int, end: int) -> Spelling | None:
    """As `spelling_in`, for code that is read as a type by itself, such as the body of a macro."""
    run = parse_fragment(variant, (start, end), Setting.TYPE)
    return spelling_in(run.nodes[0]) if run.is_readable and len(run.nodes) == 1 else None


def name_ending_at(variant: Variant, position: int, word: str) -> Name:
    """The word at `position` with the qualifiers before it."""
    parts: tuple[Token, ...] = (Token(position, word),)
    words: FullName = (word,)
    start, end = position, position + len(word)
    while True:
        before, colons = variant.previous_token(start)
        if before == "template" and (earlier := variant.previous_token(colons))[0] in ("::", ".", "->"):
            before, colons = earlier
        if before != "::":
            use = open_use_ending_in(variant, before, colons)
            return Name(parts, Spelling(words), start, end, use.ending if use else before)
        before, at = variant.previous_token(colons)
        if before == ")" and _makes_scope(variant, variant.previous_token(max(variant.opening(at), 0))[0]):
            return Name(parts, Spelling(words), start, end, "::")
        word, start = before, at
        if before == ">" and (opening := template_start(variant, at)) >= 0:
            word, start = variant.previous_token(opening)
        elif before == ">" and not run_around(variant, at).is_readable:
            return Name(parts, Spelling(words), parts[0].start, end, "::")
        if not _qualifies(variant, word):
            return Name(parts, Spelling(words, True), colons, end, before)
        parts, words = (Token(start, word), *parts), (word, *words)


def _makes_scope(variant: Variant, callee: str) -> bool:
    """As in `decltype(a)::b` and `TRAITS(a)::b`, and not in `if (a) ::b();`."""
    macros = variant.source.codebase.macros
    return callee == "decltype" or (callee in macros and not macros.is_decoration(callee))


def _qualifies(variant: Variant, word: str) -> bool:
    """`S ::a` is `S::a`, but `return ::a` and `EXPORT ::a` start afresh."""
    code = variant.source.codebase
    # A rule's own namespace may be an empty macro in some builds, as it is for a documentation tool.
    return is_identifier(word) and (word in code.assumed_by_word or not code.macros.stands_for_no_name(word))


def template_start(variant: Variant, position: int) -> int:
    """The `<` that the `>` at `position` closes, or -1 if that is a comparison."""
    brackets = _template_brackets(variant, position)
    return brackets.start if brackets else -1


def template_end(variant: Variant, position: int) -> int:
    """The `>` that closes the `<` at `position`, or -1 if that is a comparison."""
    brackets = _template_brackets(variant, position)
    return brackets.end - 1 if brackets else -1


def _template_brackets(variant: Variant, position: int) -> Node | None:
    angle = node_at(variant, position)
    holder = angle and angle.parent
    return holder if holder and holder.type in ("template_argument_list", "template_parameter_list") else None


def token_after_name(variant: Variant, end: int) -> tuple[str, int]:
    """The token after a word that ends at `end` and after its template arguments, if it has any."""
    token, position = variant.next_token(end)
    if token == "<" and (close := template_end(variant, position)) >= 0:
        return variant.next_token(close + 1)
    return token, position


def words_after(variant: Variant, end: int) -> FullName:
    """The components that continue a name which ends at `end`."""
    words = []
    while (colons := variant.next_token(end))[0] == "::" and is_word(
        (word := variant.next_token(colons[1] + 2))[0]
    ):
        words.append(word[0])
        end = word[1] + len(word[0])
    return tuple(words)


def starts_with(name: FullName, prefix: FullName) -> bool:
    return name[: len(prefix)] == prefix


def common_depth(first: FullName, second: FullName) -> int:
    """How many leading components two names share."""
    differing = (depth for depth, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def written(name: FullName) -> str:
    return "::".join(name)
