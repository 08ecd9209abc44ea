"""Where a type can be written out in the place of a name. No parentheses can help a type."""

from kpsmigrate.cpp.syntax.precedence import NAME, demand_on, node_type
from kpsmigrate.cpp.syntax.terms import Form, Term
from kpsmigrate.kinds.pattern.declining import misfit
from kpsmigrate.kinds.pattern.fitting import Shape
from kpsmigrate.kinds.pattern.landing import landing_places

_REFERENCES = frozenset(("&", "&&"))
_MARKS = _REFERENCES | {"*"}


def check_type(shape: Shape, place: Term, site: Term, former: Shape) -> None:
    """`const P a, b;` means something else once `int*` is written for `P`, or `P` for `int*`."""
    new, old = set(shape.type_tokens), set(former.type_tokens)
    for each in landing_places(place, site) if new or old else ():
        if not each.parent or demand_on(each) < NAME:
            continue
        is_declaring = each.parent.form is Form.DECLARATION or node_type(each.parent) == "new_expression"
        if len(shape.type_tokens) > 1 and not is_declaring:
            raise misfit("Only the name of a type can stand here.")
        if is_qualified(each) and (bool(new & _MARKS) != bool(old & _MARKS) or "const" in new - old):
            raise misfit("The qualifier before this type would no longer mean the same.")
        if (new | old) & _MARKS and any(part.text == "," for part in each.after):
            raise misfit("This declares several names, and a `*` or `&` would belong to the first alone.")
        is_open = new & {"(", "["} or (new & _REFERENCES and each.token_after in _MARKS)
        if is_open and each.following:
            raise misfit("This type cannot be written before a declarator.")


def is_qualified(place: Term) -> bool:
    return any(part.text in ("const", "volatile") for part in place.before) and demand_on(place) == NAME
