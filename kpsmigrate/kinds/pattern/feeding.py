"""Whether what one rule writes can become part of a match of another. In doubt, it can."""

from collections.abc import Sequence
from functools import cache

from kpsmigrate.cpp.syntax.names import FullName
from kpsmigrate.cpp.syntax.terms import Form, Term, plain_spelling
from kpsmigrate.kinds.pattern.pattern import Pattern, is_capture, is_list_capture


def could_match(written: Pattern, wanted: Pattern) -> bool:
    """`$X.size()` also feeds `$C.size() == 0`, since the code around it may supply the rest."""
    if not written.tokens:
        return False
    if is_capture(written.root):  # the code that it bares can be anything but a name
        return any(term is not wanted.root and term.form is Form.EXPRESSION for term in wanted.terms)
    return any(_unify(term, wanted.root) for term in _rivals(written, wanted)) or any(
        _unify(written.root, term) for term in _rivals(wanted, written)
    )


def could_mean(written: FullName, full: FullName) -> bool:
    return full[-len(written) :] == written


def _rivals(pattern: Pattern, other: Pattern) -> list[Term]:
    """The terms of one pattern that could be the whole of another."""
    by_word, word = _by_last_word(pattern), _last_word(other.root)
    return by_word.get("", []) + by_word.get(word, []) if word else [t for ts in by_word.values() for t in ts]


@cache
def _by_last_word(pattern: Pattern) -> dict[str, list[Term]]:
    by_word: dict[str, list[Term]] = {}
    for term in pattern.terms:
        is_member = term.token_before in (".", "->", "::")
        is_list = term.form is Form.BRACKETS and term.type.endswith(("argument_list", "parameter_list"))
        if not (is_capture(term) or term.form is Form.TOKEN or is_member or is_list):
            by_word.setdefault(_last_word(term), []).append(term)
    return by_word


@cache
def _last_word(term: Term) -> str:
    """That outside all brackets, or nothing where it is a capture. Terms that fit have the same one."""
    words = term.words
    return words[-1] if words and "$" not in words[-1] else ""


def _unify(written: Term, wanted: Term) -> bool:
    """Whether some code fits both. Captures stand for anything on both sides."""
    if any(term.form is Form.WORD and "$" in term.text for term in (written, wanted)):
        return Form.TOKEN not in (written.form, wanted.form)
    if (one := plain_spelling(written)) and (other := plain_spelling(wanted)):
        return could_mean(one.words, other.words)
    if {Form.DECLARATION, Form.SEQUENCE} & {written.form, wanted.form}:  # these match among other parts
        return Form.EXPRESSION not in (written.form, wanted.form)
    if not written.parts and not wanted.parts:
        return written.text == wanted.text or written.opener == wanted.opener != ""
    return written.opener == wanted.opener and _unify_lists(written.parts, wanted.parts)


def _unify_lists(written: Sequence[Term], wanted: Sequence[Term]) -> bool:
    reached = {(0, 0)}
    for i in range(len(written) + 1):
        for j in range(len(wanted) + 1):
            heads = [*written[i : i + 1], *wanted[j : j + 1]] if (i, j) in reached else []
            if any(map(is_list_capture, heads)):
                reached |= {(i + 1, j), (i, j + 1)}
            elif len(heads) == 2 and _unify(*heads):
                reached.add((i + 1, j + 1))
    return (len(written), len(wanted)) in reached
