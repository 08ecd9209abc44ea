"""Telling a use of a name from the places where the same word is declared, or is a member or a label."""

from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.semantics.declarations import TYPES
from kpsmigrate.cpp.syntax.declarators import CLASSES, TYPE_PARAMETERS, declarator_of, last_word
from kpsmigrate.cpp.syntax.precedence import POSTFIX, node_type, precedence_of
from kpsmigrate.cpp.syntax.term_reading import body_term
from kpsmigrate.cpp.syntax.terms import Form, Term

_TAKE_TYPES = ("sizeof", "alignof", "typeid")  # the syntax layer has settled what these hold
_NAMING = (*TYPE_PARAMETERS, "alias_declaration", "enumerator", "namespace_definition", "concept_definition")


def with_arguments(name: Term) -> Term:
    """`f<T>`, from its `f`."""
    return (
        name.parent
        if name.parent and name.following and name.following.opener == "<" and name.parent.form is Form.NAME
        else name
    )


def is_called(name: Term) -> bool:
    name = with_arguments(name)
    is_callee = name.first == 0 and name.parent is not None and may_be_expression(name.parent)
    return is_callee and name.following is not None and name.following.opener in ("(", "<<<")


def is_use(name: Term) -> bool:
    """Whether lookup starts with this word or name."""
    whole = name
    while whole.parent and whole.parent.form is Form.NAME:
        if whole.first:
            return False
        whole = whole.parent
    parent, kind = whole.parent, node_type(whole.parent)
    if parent and kind == "field_expression" and whole.first and precedence_of(parent) == POSTFIX:
        return False
    if with_arguments(name) is not whole:
        return True
    is_member = node_type(whole) == "field_identifier"  # as in `S() : x(1)` and `{.x = 1}`
    return not (is_member or node_type(whole) == "statement_identifier" or is_declared(whole))


def is_declared(name: Term) -> bool:
    parent, kind = name.parent, node_type(name.parent)
    if not parent or not name.node:
        return False
    if kind in CLASSES:
        is_named_again = parent.token_before in ("friend", "template")
        return name.token_after in ("{", ":", "final") or (name.token_after == ";" and not is_named_again)
    if kind in _NAMING:
        return all(part.form is Form.TOKEN and part.text != "=" for part in name.before)
    return parent.form is not Form.EXPRESSION and declarator_of(name.node) is not None


def is_pack(term: Term) -> bool:
    """Whether it may be any number of arguments, as `args...`, `__VA_ARGS__` and a macro for a list may."""
    macro, macros = term.variant.macro, term.variant.source.codebase.macros
    rest = macro.parameters[-1] if macro and macro.variadic and macro.parameters else None
    if rest and any(each.text == rest for each in term.descendants(in_brackets=False)):
        return True
    first = term.parts[0] if term.form is Form.EXPRESSION else term
    bodies = map(body_term, macros.definitions(first.text)) if first.form is Form.WORD else ()
    is_list = any(
        body.form is not Form.DECLARATION and "," in (p.text for p in body.parts) for body in bodies
    )
    return is_list or _adds_argument(term) or term.variant.previous_token(term.end)[0] == "..."


def _adds_argument(term: Term) -> bool:
    """As `f(CONTEXT a)` has two, after `#define CONTEXT context,`."""
    variant, table = term.variant, term.variant.source.codebase.macros
    start, (following, at) = variant.previous_token(term.start)[1], variant.next_token(term.end)
    words = (word for word in words_in(variant.code, start, at + len(following)) if table.count(word.text))
    own = (word.text for word in words if variant.enclosing(word.start) < term.start)
    bodies = (macro.body.code.strip() for word in own for macro in table.definitions(word))
    return any(body.startswith(",") or body.endswith(",") for body in bodies)


def may_be_expression(term: Term) -> bool:
    """The parser takes the `F(n)` of `Array<F(n)>` for a function's type, as in `function<F(Kind)>`."""
    if term.form is not Form.DECLARATION:
        return term.form is Form.EXPRESSION
    if term.type not in ("type_descriptor", "parameter_declaration") or len(term.parts) != 2:
        return False
    brackets, arguments = term.brackets, term.parts[1]
    if term.parent is not brackets or not brackets or "function" in brackets.token_before.lower():
        return False
    if arguments.opener == "[" and (brackets.token_before in _TAKE_TYPES or _names_type(term.parts[0])):
        return False
    return bool(arguments.opener) and all(map(_may_be_argument, arguments.parts))


def _names_type(name: Term) -> bool:
    if name.node is None or not _may_be_argument(name):
        return True
    kinds = name.variant.source.codebase.lookup.kinds_named(last_word(name.node))
    return not kinds.isdisjoint(TYPES)


def _may_be_argument(term: Term) -> bool:
    if term.form is Form.DECLARATION:
        return may_be_expression(term)
    return node_type(term) not in ("primitive_type", "sized_type_specifier")
