"""Finding the declarations of one name, by asking of each occurrence whether it is one."""

import re
from collections.abc import Iterator
from functools import cache

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import (
    WORD_CHARACTERS,
    WORD_END,
    is_identifier,
    positions_of,
    whole_word,
    whole_word_pattern,
    word_set,
)
from kpsmigrate.cpp.preprocess.open_macros import token_before
from kpsmigrate.cpp.preprocess.raw_patterns import holding, spaced
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.declarations import DIRECTIVES, Declaration, Declarations, Kind
from kpsmigrate.cpp.semantics.objects import controlled_by, declare, implicit_parameter, object_declaration
from kpsmigrate.cpp.syntax.declarators import (
    CLASSES,
    TYPE_PARAMETERS,
    declarator_of,
    may_be_declared,
    whole_name,
)
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of
from kpsmigrate.cpp.syntax.names import name_ending_at, spelling_in
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.tree import has_flaws, node_at, run_around

# A search that rules out most uses, also in raw text. The tree decides about the rest.
_IN_NAMESPACE_HEAD = rf"(?: :: (?:inline\b )?[{WORD_CHARACTERS}]++)++ \{{"
_AFTER_CANDIDATE = rf"(?:(?!\s*(?:::|\.(?!\.)|->|/\w))|(?={spaced(_IN_NAMESPACE_HEAD)}))"
_AFTER_DIRECTIVE_START = r"(?!\w) (?:namespace|enum)"
MAY_HAVE_DIRECTIVE = holding("using", _AFTER_DIRECTIVE_START)
_CANDIDATE_END = re.compile(WORD_END + _AFTER_CANDIDATE)
_NAMES_BEFORE_WORD_INDEX = 30
_DECLARATIONS: Memo[str, Declarations] = Memo()
_MEMBERS: Memo[str, list[Declaration]] = Memo()
_MADE: Memo[int, Declaration | None] = Memo()
_NONE = Declarations([])
_AFTER_USING = (";", ",", "")  # a macro may leave the semicolon to its user
_BEFORE_HEAD_NAME = CLASS_KEYS | {"namespace", "inline", "::", ")", "]"}
_BEFORE_HEAD_END = re.compile(r"[;{}]")


def declarations_of(variant: Variant, name: str) -> Declarations:
    known = variant.memos[_DECLARATIONS]
    found = known.get(name)
    if found is None:
        known[name] = _NONE  # reading `a * b` asks for `a`, and `b * a` for `b`
        if name.partition(" ")[0] not in variant.code:  # much quicker than a regex
            declared = []
        elif name == DIRECTIVES:
            declared = list(_directives(variant))
        elif variant.macro and variant.macro.has_parameter(name):
            declared = []
        else:
            declared = _declared_among(variant, _candidates(variant, name), name)
        found = known[name] = Declarations(declared) if declared else _NONE
    return found


def members_of(variant: Variant, name: str) -> list[Declaration]:
    """The `members` of `declarations_of`, without parsing functions for their locals and parameters."""
    if name in variant.memos[_DECLARATIONS] or name == DIRECTIVES or variant.macro:
        return declarations_of(variant, name).members
    known = variant.memos[_MEMBERS]
    if name not in known:
        known[name] = []
        if name in variant.code:
            likely = (at for at in _candidates(variant, name) if _may_declare(variant, at, name))
            outside = [at for at in likely if not _is_surely_local(variant, at, name)]
            known[name] = Declarations(_declared_among(variant, outside, name)).members
    return known[name]


def forget_unfinished(variant: Variant) -> None:
    """A name has no declarations while they are being found. After this, asking for them starts afresh."""
    declarations, members = variant.memos[_DECLARATIONS], variant.memos[_MEMBERS]
    for name in [name for name, found in declarations.items() if found is _NONE]:
        del declarations[name]
    for name in [name for name, found in members.items() if not found]:
        del members[name]


def locals_around(variant: Variant, position: int, name: str) -> Iterator[Declaration]:
    """The locals and parameters that reach a position, innermost first. No other function is parsed."""
    if name in variant.memos[_DECLARATIONS] or variant.macro:
        yield from (each for each in declarations_of(variant, name).around(position) if not each.of_class)
        return
    block, outermost = variant.block_at(position), position
    while block.parent and head_of(variant, block).kind is not BlockKind.NAMESPACE:
        block, outermost = block.parent, block.open
    while (opening := variant.enclosing(outermost)) > block.open:
        outermost = opening
    start = variant.statement_start(outermost)
    for at in reversed([start + each for each in positions_of(variant.code[start:position], name)]):
        if variant.block_at(at).close >= position and _CANDIDATE_END.match(variant.code, at + len(name)):
            for each in _declared_among(variant, [at], name):
                if each.scope is None and not each.of_class and each.start <= position <= each.end:
                    yield each


def namespace_member_at(variant: Variant, position: int, name: str) -> Declaration | None:
    declared = None if _is_parameter(variant, position, name) else declaration_at(variant, position, name)
    return declared if declared and not declared.is_local else None


def _is_surely_local(variant: Variant, position: int, name: str) -> bool:
    if variant.macro_heads and _opened_by_macro(variant, position, name):
        return False
    return (
        _is_parameter(variant, position, name)
        or head_of(variant, variant.block_at(position)).kind is BlockKind.CODE
    )


def _is_parameter(variant: Variant, position: int, name: str) -> bool:
    """Whether it could only declare a parameter of a function or template."""
    before, after = variant.previous_token(position)[0], variant.next_token(position + len(name))[0]
    if before in ("typename", "class", "...") and after in (",", ">", "="):
        return True
    opening = variant.enclosing(position)
    if opening < 0 or variant.code[opening] != "(":
        return False
    # Parentheses around a declarator, as in `int (*f)(int)`, have more after them.
    return before != "(" and variant.next_token(variant.closing(opening) + 1)[0] not in ("(", "[")


def _declared_among(variant: Variant, positions: list[int], name: str) -> list[Declaration]:
    """Declarations are known by identity, so each is made once."""
    made = variant.memos[_MADE]
    for at in positions:
        if at not in made:
            found = declaration_at(variant, at, name)
            made[at] = made.get(at) or found  # finding it may have come back here
    return [declared for at in positions if (declared := made[at])]


def _candidates(variant: Variant, name: str) -> list[int]:
    if len(variant.memos[_DECLARATIONS]) + len(variant.memos[_MEMBERS]) <= _NAMES_BEFORE_WORD_INDEX:
        return list(positions_of(variant.code, name, _CANDIDATE_END))
    return [
        at for at in variant.word_index.get(name, ()) if _CANDIDATE_END.match(variant.code, at + len(name))
    ]


@cache
def candidate_search(name: str) -> re.Pattern[str]:
    return re.compile(candidate_pattern(name))


def candidate_pattern(name: str) -> str:
    """Matches wherever `name` could be declared, also in raw text. Most uses do not match."""
    if name == DIRECTIVES:
        return "using" + spaced(_AFTER_DIRECTIVE_START)
    return whole_word_pattern(name) + _AFTER_CANDIDATE


def declaration_at(variant: Variant, position: int, name: str) -> Declaration | None:
    before, after = token_before(variant, position)[0], variant.next_token(position + len(name))[0]
    if before in (".", "->", "~", "##") or after == "##":
        return None
    if _may_head_block(before, after) and (head := _in_head(variant, position, name)):
        return head
    if before == "::":
        return _using(variant, position, name) if after in _AFTER_USING else None
    if variant.macro_heads and before in ("(", ",") and (opened := _opened_by_macro(variant, position, name)):
        return opened
    is_item_in_c = before in ("(", ",") and after in (",", ")") and variant.source.path.endswith(".c")
    if is_item_in_c and (implicit := implicit_parameter(variant, position, name)):
        return implicit
    word = node_at(variant, position) if may_be_declared(variant, position, name) else None
    return _declared_by(word) if word and word.text == name else None


def _may_declare(variant: Variant, position: int, name: str) -> bool:
    """Going by the tokens beside it. This is true wherever `declaration_at` finds a member."""
    before, after = variant.previous_token(position)[0], variant.next_token(position + len(name))[0]
    is_imported = before == "::" and after in _AFTER_USING
    is_given = bool(variant.macro_heads) and before in ("(", ",") and after in (",", ")")
    return (
        is_imported or is_given or _may_head_block(before, after) or may_be_declared(variant, position, name)
    )


def _may_head_block(before: str, after: str) -> bool:
    """Before the name of a class or namespace stands its keyword, an attribute or a qualifier."""
    follows_key = before in _BEFORE_HEAD_NAME or is_identifier(before)
    return follows_key and (after in ("{", ":", "::", "<", "[") or is_identifier(after))


def unparsed_in(variant: Variant, name: str) -> list[int]:
    """Where a name may be declared in statements that cannot be parsed."""
    declarations_of(variant, name)  # which parses them
    return (
        [at for at in _candidates(variant, name) if is_unparsed(variant, at, name)]
        if has_flaws(variant)
        else []
    )


def is_unparsed(variant: Variant, position: int, name: str) -> bool:
    """Whether a word may be declared in a statement that cannot be parsed."""
    if variant.previous_token(position)[0] in ("(", ",", "{", "[", "::"):
        return False
    return may_be_declared(variant, position, name) and not run_around(variant, position).is_readable


def _declared_by(word: Node) -> Declaration | None:
    if declarator := declarator_of(word):
        return object_declaration(word, declarator)
    variant, position, name = word.variant, word.start, whole_name(word)
    parent = None if name.is_top else name.parent
    if parent is None:
        return None
    is_its_name = name == parent.field("name")
    if parent.type in CLASSES and is_its_name and _stands_alone(parent):
        return declare(variant, position, word.text, Kind.CLASS if name == word else Kind.SPECIALISATION)
    if parent.type in TYPE_PARAMETERS and name != parent.field("default_type"):
        lists = (each for each in parent.ancestors() if each.type == "template_parameter_list")
        template = next(lists, parent).parent or parent
        return Declaration(word.text, Kind.TYPE_PARAMETER, variant, position, parent.end, template.end - 1)
    if parent.type in ("alias_declaration", "namespace_alias_definition") and is_its_name:
        alias = declare(variant, position, word.text, Kind.ALIAS, start=parent.end - 1)
        alias.target = spelling_in(parent.children[-1])
        if control := controlled_by(parent):
            alias.end = control.end - 1
        return alias
    if parent.type == "concept_definition" and is_its_name:
        return declare(variant, position, word.text, Kind.ALIAS)
    if parent.type == "enumerator" and is_its_name:
        enumerator = _enumerator(variant, position, word.text)
        if word.text in word_set(variant.code[word.end : parent.end]) and not enumerator.of_class:
            enumerator.start = parent.end  # the value in `enum { a = a + 1 }` has another `a`
        return enumerator
    if parent.type == "lambda_capture_initializer" and word == parent.field("left"):
        captures, function, *_ = parent.ancestors()
        return Declaration(word.text, Kind.VARIABLE, variant, position, captures.end - 1, function.end - 1)
    return None


def _stands_alone(specifier: Node) -> bool:
    """As in `class A;`. With a declarator, as in `struct stat info;`, the name is only used."""
    variant = specifier.variant
    if specifier.field("body") or variant.next_token(specifier.end)[0] != ";":
        return False
    holder = None if specifier.is_top else specifier.parent
    return holder is None or holder.type not in (
        "template_instantiation",
        "type_descriptor",
        "friend_declaration",
    )


def _directives(variant: Variant) -> Iterator[Declaration]:
    """`using enum E;` counts as one too."""
    for match in whole_word("using").finditer(variant.code):
        keyword = variant.next_token(match.end())[0] in ("namespace", "enum") and node_at(
            variant, match.start()
        )
        if keyword and (using := keyword.parent) and using.type == "using_declaration":
            directive = declare(variant, match.start(), DIRECTIVES, Kind.DIRECTIVE, start=using.end)
            directive.target = spelling_in(using.children[-1])
            yield directive


def _using(variant: Variant, position: int, name: str) -> Declaration | None:
    start, macros = variant.statement_start(position), variant.source.codebase.macros
    first = variant.next_token(start)[0]
    is_likely = "using" in variant.code[start:position] or (
        first in macros and "using" in macros.words_from(first)
    )
    word = is_likely and node_at(variant, position)
    holder = whole_name(word).parent if word else None
    if (
        not holder
        or holder.type != "using_declaration"
        or {"namespace", "enum"} & {p.type for p in holder.parts}
    ):
        return None
    using = declare(variant, position, name, Kind.USING, start=position + len(name))
    using.target = name_ending_at(variant, position, name).spelling
    # `using Base::Base;` inherits constructors, which have no name.
    return None if using.of_class and using.target.words[-2:] == (name, name) else using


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
        scope = declaration.scope or ()
        for outer in head.names[:index]:
            if outer.text not in head.inline or (*scope, outer.text) in variant.source.codebase.assumed:
                scope = (*scope, outer.text)
        declaration.scope = scope
    elif len(head.names) > 1:
        return None  # `struct A::B {` refers to a class that is declared already
    else:
        is_specialisation = variant.next_token(position + len(name))[0] == "<"
        declaration = declare(
            variant, position, name, Kind.SPECIALISATION if is_specialisation else Kind.CLASS
        )
    declaration.body = body
    return declaration


def _opened_by_macro(variant: Variant, position: int, name: str) -> Declaration | None:
    """The `a` of `BEGIN_NAMESPACE(a)` or `BEGIN_CLASS(a)`. The variant has braces in place of the macro."""
    brace = variant.previous_token(max(variant.enclosing(position), 0))[1]
    while brace in variant.macro_heads:
        body = variant.block_at(brace + 1)
        head = head_of(variant, body)
        if head.kind is not BlockKind.CODE and [part.text for part in head.names] == [name]:
            kind = Kind.NAMESPACE if head.kind is BlockKind.NAMESPACE else Kind.CLASS
            declaration = declare(variant, position, name, kind, block=body.parent)
            declaration.body = body
            return declaration
        brace -= 1
    return None


def _enumerator(variant: Variant, position: int, name: str) -> Declaration:
    block = variant.block_at(position)
    head = head_of(variant, block)
    if not head.leaks:
        return Declaration(
            name, Kind.CONSTANT, variant, position, position, block.close, head.scope, of_class=True
        )
    enumerator = declare(variant, position, name, Kind.CONSTANT, block=block.parent)
    enumerator.other_scope = head.scope
    return enumerator
