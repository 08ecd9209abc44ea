"""Members that are named or declared through macros which the root does not define."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "int f(int* p, int n) { return container_of(p, struct A, @) != 0; }",
        "int n; void f(Head* all, A* a) { LIST_INSERT_HEAD(all, a, @); }",
        "struct S : B { int f(A a) { return GET(a, @); } };",
        "struct S : A { int f() { return OFFSET(B, n); } };",
    ],
)
def test_an_argument_may_name_a_member_of_an_earlier_one(code):
    assert_doubted(code)


def test_the_arguments_of_a_function_mean_what_they_do_by_themselves():
    assert_follows("void f(A* a, A* b, int n) { memcpy(a, b, n); EXPECT_EQ(a->@, n); CHECK(sizeof(A), n); }")


@pytest.mark.parametrize(
    "code", ["CLASS(S, P) { int @(int) { return 1; } };", "BEGIN(S, P)\nint @(int) override;\nEND"]
)
def test_a_function_in_what_may_be_a_class_may_override(code):
    assert_doubted(f"struct P {{ virtual int @(int); }};\n{code}", "P::run")
