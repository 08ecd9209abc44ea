"""A rule for a library whose headers are out of sight edits or reports each use."""

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import rule

LIBRARY = "#include <lib.h>\n"
SIZE = rule("lib::T::size", "lib::T::length")


def test_an_inherited_member():
    code = """
        struct D : lib::T {
          int f() { return size(); } ⚠unresolved
          int g() { return D::«size→length»(); }
        };
        struct Other : Base { int f() { return size(); } };
        """
    assert_marked(SIZE, code)


def test_an_override_through_a_class_between():
    code = """
        struct D : lib::Wrapper { int size() const override; }; ⚠definition
        struct E : lib::Wrapper { int size() const; };
        struct Base { virtual int size() const; };
        struct F : Base { int size() const override; };
        """
    assert_marked(SIZE, code)


def test_a_destructor_call():
    assert_marked(rule("lib::Old", "lib::New"), "void f(lib::«Old→New»* p) { p->~Old(); } ⚠member-access")


def test_an_object_that_a_header_declares():
    header = LIBRARY + "extern lib::T all;\n"
    assert_marked(SIZE, {"a.h": header, "a.cc": '#include "a.h"\nint n = all.«size→length»();\n'})


def test_a_namespace_has_no_members_after_a_dot():
    assert_marked(SIZE, LIBRARY + "namespace T = other;\nint n = Make().size() + lib::T::«size→length»();\n")


def test_a_call_that_its_argument_leads_to_the_library():
    code = """
        int f(lib::T t) { return Old(t); } ⚠unresolved
        int g(lib::T* t) { return Old(1, t); } ⚠unresolved
        int h(int n, other::T t) { return Old(n) + Old(t); }
        """
    assert_marked(rule("lib::Old", "lib::New"), code)


@pytest.mark.parametrize(("old", "other"), [("malloc", "std::malloc"), ("std::malloc", "malloc")])
def test_the_two_names_of_a_c_function(old, other):
    code = (
        f"#include <cstdlib>\nvoid* Get(int);\nvoid* a = «{old}→Get»(1);\nvoid* b = {other}(1); ⚠unresolved\n"
    )
    assert_marked(rule(old, "Get"), code)


def test_a_function_of_the_root_is_not_its_standard_namesake():
    code = "int «remove→drop»(int);\nint a = std::remove(p, q, 0);\n"
    assert_marked(rule("remove", "drop"), code)


def test_nothing_is_declared_in_std():
    code = "namespace my { template <class T> class optional {}; } ⚠definition\n"
    assert_marked(rule("my::optional", "std::optional"), code)


def test_a_class_that_only_a_friend_declaration_declares():
    code = "namespace a { class Tree { friend class Loader; }; } ⚠not-yet-declared\n"
    assert_marked(rule("a::Loader", "b::Loader"), code)


@pytest.mark.parametrize("call", ["lib::Make().size()", "lib::T::Create()->size()"])
def test_a_class_that_the_root_never_declares_an_object_of(call):
    code = f"int a = {call}; ⚠member-access\nint b = std::string().size();\n"
    assert_marked(SIZE, LIBRARY + code)
