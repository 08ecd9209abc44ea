import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpsmigrate.cpp.preprocess.conditions import UNDEFINED, MacroState, condition_tokens, evaluate

KNOWN = {"V": MacroState(True, 12), "GONE": UNDEFINED, "FLAG": MacroState(True, None)}
SIGNS = ["||", "&&", "|", "^", "&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "and", "or"]
CONDITIONS = st.recursive(
    st.sampled_from(
        ["V", "GONE", "X", "defined V", "defined(GONE)", "defined(X)", "0", "012", "0xCL", "(V / 5)"]
    ),
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(SIGNS), inner),
        st.builds("({} ? {} : {})".format, inner, inner, inner),
        st.builds("{}({})".format, st.sampled_from(["", "!", "-", "~", "not "]), inner),
    ),
    max_leaves=7,
)


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("V >= 1'0 /* ten */ && \\\n defined FLAG", 1),
        ("(1 << 4) + (V >> 2) + V % 5", 21),
        ("X && GONE", 0),
        ("__has_include(<a/b.h>) || V", 1),
        ("AT_LEAST(f(1), 2) && !V", 0),
        ("X || GONE", None),
        ("FLAG", None),
        ("V / GONE", None),
        ("-7 / 2", None),
        ("1 << 9999999999", None),
        ("V >", None),
        ("(V", None),
        ("V V", None),
        ("09", None),
        ("", None),
        ("(" * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_values(condition, value):
    assert evaluate(condition_tokens(condition), KNOWN) == value


@settings(max_examples=15, deadline=None)
@given(st.lists(CONDITIONS, min_size=20, max_size=20), st.sampled_from(["-UX", "-DX=0", "-DX=7"]))
def test_a_known_value_is_the_compilers_whatever_the_unknown_macro_is(conditions, option):
    values = [(condition, evaluate(condition_tokens(condition), KNOWN)) for condition in conditions]
    assert all(value is not None for condition, value in values if "X" not in condition)
    text = "".join(f"#if ({c}) != {int(v)}\nwrong: {c}\n#endif\n" for c, v in values if v is not None)
    command = ["g++", "-E", "-P", "-xc++", "-DV=12", option, "-"]
    assert not subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout.strip()
