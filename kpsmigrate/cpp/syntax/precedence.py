"""How tightly a term binds, and how tightly its place needs it to. A higher number binds tighter."""

from kpsmigrate.cpp.syntax.parsing import Setting
from kpsmigrate.cpp.syntax.terms import Form, Term

NO_EXPRESSION = 0  # a statement or a declaration
COMMA = 1
ASSIGNMENT = 2  # also `? :` and `throw`
CAST = 15
UNARY = 16
POSTFIX = 17
NAME = 18  # also a type

_LEFT_TO_RIGHT = (
    "|| or",
    "&& and",
    "| bitor",
    "^ xor",
    "& bitand",
    "== != not_eq",
    "< > <= >=",
    "<=>",
    "<< >>",
    "+ -",
    "* / %",
    ".* ->*",
)
_OF_OPERATOR = {
    operator: precedence
    for precedence, operators in enumerate(_LEFT_TO_RIGHT, ASSIGNMENT + 1)
    for operator in operators.split()
}
_OF_NODE = {
    "comma_expression": COMMA,
    "assignment_expression": ASSIGNMENT,
    "conditional_expression": ASSIGNMENT,
    "throw_statement": ASSIGNMENT,
    "parameter_pack_expansion": ASSIGNMENT,
    "cast_expression": CAST,
    "unary_expression": UNARY,
    "pointer_expression": UNARY,
    "sizeof_expression": UNARY,
    "new_expression": UNARY,
    "delete_expression": UNARY,
    "co_await_expression": UNARY,
}
_TYPES = ("type_descriptor", "decltype", "dependent_type")
_TAKES_COMMA = frozenset(
    """parenthesized_expression condition_clause decltype for_statement expression_statement
    return_statement""".split()  # noqa: SIM905
)
_BEFORE_VALUE = ("=", ":", "case")
_TYPE_MARKS = ("*", "&", "&&")


def node_type(term: Term | None) -> str:
    """That of the node that it is, or is a part of."""
    return term.node.type if term and term.node else ""


def precedence_of(term: Term) -> int:
    kind = node_type(term)
    if term.form is Form.WORD:
        return POSTFIX if kind.endswith(("_literal", "_string")) else NAME
    if term.form is Form.NAME or is_type(term):
        return NAME
    if term.form is Form.BRACKETS:
        return POSTFIX
    if kind in ("binary_expression", "field_expression"):
        return _OF_OPERATOR.get(_operator_of(term), POSTFIX if kind == "field_expression" else ASSIGNMENT)
    if kind == "update_expression" and term.parts[0].form is Form.TOKEN:
        return UNARY
    return _OF_NODE.get(kind, POSTFIX if term.form is Form.EXPRESSION else NO_EXPRESSION)


def _operator_of(term: Term) -> str:
    """Empty where a macro stands for it."""
    return "".join(part.text for part in term.parts[1:-1] if part.form is Form.TOKEN)


def is_type(term: Term) -> bool:
    """Whether it is one that is more than a name, such as `unsigned int` or `const T*`."""
    if term.form is Form.DECLARATION and term.type != "type_descriptor":
        return (bool(term.parts) and term.parts[-1].text in (*_TYPE_MARKS, "const")) or _is_qualified(term)
    return term.type in _TYPES or term.type.endswith("_specifier")


def _is_qualified(term: Term) -> bool:
    return sum(part.form is not Form.TOKEN for part in term.parts) == 1 and term.parts[-1].text != ";"


def is_operand(term: Term) -> bool:
    return term.parent is not None and term.parent.form is Form.EXPRESSION


def is_constraint(term: Term) -> bool:
    """Whether it is an operand in `requires A && B`, where even a call needs parentheses."""
    for holder in term.lineage():
        if holder is not term and holder.type not in ("constraint_conjunction", "constraint_disjunction"):
            return holder.type == "requires_clause"
    return False


def demand_on(term: Term) -> int:
    """The least precedence that can stand in its place."""
    parent = term.parent
    if parent is None:
        return COMMA
    if term.form is Form.EXPRESSION and term.node is None:  # a macro's call, which may expand to anything
        return ASSIGNMENT
    kind = node_type(parent)
    if parent.form is Form.NAME or (kind == "alignas_qualifier" and term.token_after == "::"):
        return NAME
    if parent.form is Form.EXPRESSION:
        return _demand_on_operand(term, parent)
    if node_type(term.brackets) == "fold_expression" and term.brackets in (parent, parent.parent):
        return CAST
    if parent.form is Form.DECLARATION or kind in ("base_class_clause", "field_initializer"):
        is_value = term.first > 0 and term.token_before in _BEFORE_VALUE  # a label's `:` is outside it
        return ASSIGNMENT if is_value and kind != "base_class_clause" else NAME
    if parent.form is Form.SEQUENCE and parent.brackets:
        kind = node_type(parent.brackets)
    is_statement = parent.parent is None and term.run.setting is Setting.FUNCTION
    return COMMA if (is_statement or kind in _TAKES_COMMA) and term.token_before != "case" else ASSIGNMENT


def _demand_on_operand(term: Term, parent: Term) -> int:
    kind, own, is_first = node_type(parent), precedence_of(parent), term.first == 0
    if kind == "new_expression" or (kind == "compound_literal_expression" and is_first):
        return NAME
    if kind == "binary_expression" and not _operator_of(parent):
        return CAST
    if own == POSTFIX:
        return POSTFIX if is_first else NAME
    if own in (UNARY, CAST):
        return UNARY if kind == "sizeof_expression" else CAST
    if own == ASSIGNMENT:
        return ASSIGNMENT + 1 if is_first else COMMA if term.following else ASSIGNMENT
    return own if is_first or own == COMMA else own + 1
