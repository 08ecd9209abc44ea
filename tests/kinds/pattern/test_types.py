"""A type's pattern in the places where it looks like a call or a declaration."""

import pytest

from tests.harness import assert_marked
from tests.kinds.pattern.support import rule

RULE = rule("std::vector<$T>", "Vec<$T>")


@pytest.mark.parametrize(
    "place",
    [
        "struct S : @ { S() : @(3) {} };",
        "struct S { S(int) noexcept : m(0), @(3) {} };",
        "struct S { explicit operator @() const; };",
        "S::operator @() const { return {}; }",
        "struct S { public: @ (*make)(int); };",
        "typedef @ (Maker)(int);",
        "using Maker = @(int);",
        "std::function<@(int)> make;",
    ],
)
def test_a_type_before_parentheses_is_rewritten(place):
    assert_marked(RULE, place.replace("@", "«std::vector→Vec»<int>"))


@pytest.mark.parametrize(
    "place",
    [
        "struct S { using @::vector; };",
        "struct S { friend class @; };",
        "template class @;",
        "extern template struct @;",
        "template <> @::~vector() {}",
    ],
)
def test_where_only_the_class_itself_will_do(place):
    assert_marked(RULE, place.replace("@", "std::vector<int>") + " ⚠pattern-misfit")


@pytest.mark.parametrize(
    "text",
    [
        "template <> struct A<int> {};",
        "template <> struct A<int>;",
        "template <> void A<int>(int x) {}",
        "template <class T> struct A { public: A<T>(int x); };",
    ],
)
def test_its_own_declarations_stay(text):
    assert_marked(rule("A<$T>", "B<$T>"), text)


def test_the_parser_losing_its_way_holds_no_type_back():
    assert_marked(
        RULE, "auto f() { return a::cast<«std::vector→Vec»<std::pair<std::string, a::any>> &>(data); }"
    )
