"""Finding the declarations of one name, by asking of each occurrence whether it is one."""

import re
from functools import cache

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import WORD, WORD_CHARACTERS, is_identifier, whole_word_pattern
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Declarations, Kind
from kpsmigrate.cpp.semantics.objects import (
    declare,
    in_template_arguments,
    object_declaration,
    template_parameter,
)
from kpsmigrate.cpp.syntax.flatten import flatten
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import name_ending_at, spelling_of, token_after_name
from kpsmigrate.cpp.syntax.statements import simple_statement_end

_DIRECTIVE = re.compile(r"using\s+namespace\b([^;{}]*);")
_CLASS_KEYS = ("class", "struct", "union", "enum")
_FORWARD = re.compile(
    rf"(?:.*[):]|\s*)\s*(?:template\s*<\s*>\s*)?(?:enum\s+)?(?:class|struct|union|enum)\s+(?:{WORD}\s+)*",
    re.DOTALL,
)
_IN_NAMESPACE_HEAD = rf"(?:\s*::\s*(?:inline\s+)?[{WORD_CHARACTERS}]++)++\s*(?:\{{|/[/*])"
_AFTER_CANDIDATE = rf"(?:(?!\s*(?:::|\.|->|/\w))|(?={_IN_NAMESPACE_HEAD}))"
_NAMES_BEFORE_WORD_INDEX = 30
_DECLARATIONS: Memo[str, Declarations] = Memo()
_NONE = Declarations([])
_BEFORE_HEAD_END = re.compile(r"[;{}]")


def declarations_of(variant: Variant, name: str) -> Declarations:
    known = variant.memos[_DECLARATIONS]
    found = known.get(name)
    if found is None:
        known[name] = _NONE  # reading `a * b` asks for `a`, and `b * a` for `b`
        if name.partition(" ")[0] not in variant.code:  # much quicker than a regex
            declared = []
        elif name == DIRECTIVES:
            declared = [_directive(variant, match) for match in _DIRECTIVE.finditer(variant.code)]
        elif variant.macro and variant.macro.has_parameter(name):
            declared = []
        else:
            declared = [d for at in _candidates(variant, name) if (d := declaration_at(variant, at, name))]
        found = known[name] = Declarations(declared) if declared else _NONE
    return found


def _candidates(variant: Variant, name: str) -> list[int]:
    if len(variant.memos[_DECLARATIONS]) <= _NAMES_BEFORE_WORD_INDEX:
        return [match.start() for match in candidate_search(name).finditer(variant.code)]
    may_follow = re.compile(_AFTER_CANDIDATE).match
    return [at for at in variant.word_index.get(name, ()) if may_follow(variant.code, at + len(name))]


@cache
def candidate_search(name: str) -> re.Pattern[str]:
    return re.compile(candidate_pattern(name))


def candidate_pattern(name: str) -> str:
    """Matches wherever `name` could be declared, also in raw text. Most uses do not match."""
    if name == DIRECTIVES:
        return r"using\s+namespace"
    return whole_word_pattern(name) + _AFTER_CANDIDATE


def declaration_at(variant: Variant, position: int, name: str) -> Declaration | None:
    before, before_at = variant.previous_token(position)
    after, after_at = variant.next_token(position + len(name))
    if before in (".", "->", "~", "(", "##") or after == "##":
        return None
    if before == "namespace" and after == "=":
        return _alias(variant, position, name, after_at)
    if before == "using" and (after in ("=", "[") or is_identifier(after)):
        return _alias(variant, position, name, variant.code.find("=", after_at))
    if before == "concept" and after == "=":
        return declare(variant, position, name, Kind.ALIAS)
    if before in ("class", "typename", "...") and (
        parameter := template_parameter(variant, position, name, before_at)
    ):
        return parameter
    if before == "::" and after in (";", ","):
        return _using(variant, position, name)
    if (after in ("{", ":", "::", "<", "[") or is_identifier(after)) and (
        head := _in_head(variant, position, name)
    ):
        return head
    if before == "::" or after == "::":
        return None
    if (before in _CLASS_KEYS or is_identifier(before)) and (forward := _forward(variant, position, name)):
        return forward
    if before in ("{", ",") and head_of(variant, variant.block_at(position)).kind is BlockKind.ENUM:
        return _enumerator(variant, position, name)
    return object_declaration(variant, position, name, before, after)


def _directive(variant: Variant, match: re.Match[str]) -> Declaration:
    directive = declare(variant, match.start(), DIRECTIVES, Kind.DIRECTIVE, start=match.end())
    directive.target = spelling_of(match[1])
    return directive


def _alias(variant: Variant, position: int, name: str, equals: int) -> Declaration:
    end = simple_statement_end(variant, position)
    alias = declare(variant, position, name, Kind.ALIAS, start=end)
    alias.target = spelling_of(variant.code[equals + 1 : end])
    return alias


def _using(variant: Variant, position: int, name: str) -> Declaration | None:
    spelled = name_ending_at(variant, position, name)
    if spelled.before not in ("using", "typename", ","):
        return None
    statement = variant.code[variant.statement_start(spelled.start) : spelled.start]
    if not re.search(r"\busing\b(?!\s+(?:namespace|enum)\b)[^=<]*$", statement):
        return None
    using = declare(variant, position, name, Kind.USING, start=position + len(name))
    if using.of_class and spelled.spelling.words[-2:] == (name, name):
        return None  # `using Base::Base;` inherits constructors, which have no name
    using.target = spelled.spelling
    return using


def _in_head(variant: Variant, position: int, name: str) -> Declaration | None:
    """The name of a namespace or class whose body follows."""
    end = _BEFORE_HEAD_END.search(variant.code, position)
    if end is None or end[0] != "{":
        return None
    body = variant.block_at(end.end())
    head = head_of(variant, body)
    index = next((index for index, part in enumerate(head.names) if part.start == position), None)
    if index is None:
        return None
    if head.kind is BlockKind.NAMESPACE:
        declaration = declare(variant, position, name, Kind.NAMESPACE)
        outer = (part.text for part in head.names[:index] if part.text not in head.inline)
        declaration.scope = (*(declaration.scope or ()), *outer)
    elif len(head.names) > 1:
        return None  # `struct A::B {` refers to a class that is declared already
    else:
        is_specialisation = variant.next_token(position + len(name))[0] == "<"
        declaration = declare(
            variant, position, name, Kind.SPECIALISATION if is_specialisation else Kind.CLASS
        )
    declaration.body = body
    return declaration


def _forward(variant: Variant, position: int, name: str) -> Declaration | None:
    after = token_after_name(variant, position + len(name))[0]
    if after not in (";", ":"):
        return None
    clause = variant.code[variant.statement_start(position) : position]
    if not any(map(clause.__contains__, _CLASS_KEYS)):
        return None
    flat = flatten(clause)
    if not _FORWARD.fullmatch(flat) or (after == ":" and "enum" not in flat):
        return None
    between = re.split(r"\b(?:class|struct|union|enum)\b", flat)[-1].split()
    if not all(map(variant.source.codebase.macros.may_decorate, between)):
        return None  # `struct stat info;`
    is_specialisation = variant.next_token(position + len(name))[0] == "<"
    return declare(variant, position, name, Kind.SPECIALISATION if is_specialisation else Kind.CLASS)


def _enumerator(variant: Variant, position: int, name: str) -> Declaration | None:
    block = variant.block_at(position)
    if (
        variant.enclosing(position) != block.open
        or not block.parent
        or in_template_arguments(variant, position)
    ):
        return None
    head = head_of(variant, block)
    if not head.leaks:
        return Declaration(
            name, Kind.CONSTANT, variant, position, position, block.close, head.scope, of_class=True
        )
    enumerator = declare(variant, position, name, Kind.CONSTANT, block=block.parent)
    enumerator.other_scope = head.scope
    return enumerator
