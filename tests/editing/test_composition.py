from hypothesis import given
from hypothesis import strategies as st

from kpsmigrate.core.edits import Copy, Edit, replace, splice
from kpsmigrate.core.outcomes import Change
from kpsmigrate.editing.composition import compose

DATA = b"f(a, b) + c"
SWAP = Edit(0, 7, (b"g(", Copy(5, 6), b", ", Copy(2, 3), b")"))


def composed(*edits):
    composition = compose(DATA, [Change("rule", "a.cc", edit.start, (edit,)) for edit in edits])
    return splice(DATA, [replacement for replacement, _ in composition.replacements]), composition.conflicts


@given(st.permutations([SWAP, replace(2, 3, "left"), replace(5, 6, "right"), replace(10, 11, "d")]))
def test_inner_edits_go_with_their_copies_in_any_order(edits):
    assert composed(*edits) == (b"g(right, left) + d", [])


def test_an_edit_of_what_is_dropped_goes_with_it():
    assert composed(SWAP, replace(0, 1, "h")) == (b"g(b, a) + c", [])


def test_the_same_edit_counts_once():
    assert composed(SWAP, SWAP) == (b"g(b, a) + c", [])


def test_edits_that_cross_are_a_conflict():
    result, conflicts = composed(SWAP, replace(5, 9, "x"))
    assert result == b"g(b, a) + c"
    assert [(first.offset, second.offset) for first, second in conflicts] == [(0, 5)]
