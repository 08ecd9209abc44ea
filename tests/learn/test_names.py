import pytest

from tests.learn.support import learned, learned_from_statements

LIBRARY = """
    #pragma once
    namespace core { struct Size; struct Shape; struct Stride; }
    namespace lib { namespace old {
    using core::Size;
    using core::Shape;
    struct Own;
    } }
"""


def user(*lines):
    return '#include "lib.h"\n' + "\n".join(lines) + "\n"


def test_moves_with_a_common_prefix_become_one_rule():
    assert learned_from_statements(
        ("old::Add(1);", "fresh::Add(1);"), ("old::Sub(2);", "fresh::Sub(2);")
    ) == ["name: old -> fresh"]


def test_one_member_does_not_move_its_namespace():
    assert learned_from_statements(("old::Add(1);", "fresh::Add(1);")) == ["name: old::Add -> fresh::Add"]


def test_a_member_that_the_examples_leave_narrows_the_rule():
    moved = [(f"old::{name}();", f"fresh::{name}();") for name in "ABCDE"]
    assert learned_from_statements(*moved, "old::Kept();") == [
        f"name: old::{n} -> fresh::{n}" for n in "ABCDE"
    ]


def test_a_member_that_only_the_tree_shows_narrows_it_too():
    before = {"lib.h": LIBRARY, "other.cc": user("lib::old::Own* own;")}
    before["a.cc"] = user("lib::old::Size* a;", "lib::old::Shape* b;")
    assert learned(before, {"a.cc": user("core::Size* a;", "core::Shape* b;")}) == [
        "name: lib::old::Shape -> core::Shape",
        "name: lib::old::Size -> core::Size",
    ]


@pytest.mark.parametrize(
    "code",
    [
        "namespace lib { @old::@Size* a; }",
        "namespace lib::old { @@Size* a; }",
        "namespace o = lib::old;\n@o::@Size* a;",
        "using namespace lib;\n@old::@Size* a;",
        "namespace lib {\n#define MAKE(x) @old::@Size* x\n}",
    ],
)
def test_lookup_completes_a_partial_spelling(code):
    head, qualifier, tail = code.split("@")
    before = {"lib.h": LIBRARY, "a.cc": user(head + qualifier + tail)}
    assert learned(before, {"a.cc": user(f"{head}core::{tail}")}) == ["name: lib::old::Size -> core::Size"]


def test_a_namespace_alias_is_shown_by_one_of_its_members():
    header = "namespace core { void A(); }\nnamespace lib { namespace old = core; }\n"
    before = {"lib.h": header, "a.cc": user("namespace lib { void F() { old::A(); } }")}
    assert learned(before, {"a.cc": user("namespace lib { void F() { core::A(); } }")}) == [
        "name: lib::old -> core"
    ]


def test_the_members_of_a_class_are_no_rules_of_their_own():
    assert learned_from_statements(("Use(old::Mode::kOn);", "Use(fresh::Mode::kOn);")) == [
        "name: old::Mode -> fresh::Mode"
    ]


def test_a_renamed_member_stands_beside_its_moved_namespace():
    pairs = ("old::A();", "fresh::A();"), ("old::B();", "fresh::B();"), *[("old::C();", "fresh::D();")] * 2
    assert learned_from_statements(*pairs) == ["name: old -> fresh", "name: old::C -> fresh::D"]


@pytest.mark.parametrize(
    ("old", "new"), [("core::Size", "Size"), ("Size", "core::Size"), ("core::Size", "::core::Size")]
)
def test_another_spelling_of_the_same_name_is_no_move(old, new):
    before, after = (
        user(f"namespace core {{ void F() {{ Use({n}(1)); Use({n}(2)); }} }}") for n in (old, new)
    )
    assert learned({"lib.h": LIBRARY, "a.cc": before}, {"a.cc": after}) == []


def test_a_renamed_declaration_needs_no_use():
    before, after = (
        {"lib.h": f"namespace lib {{ int {name}(int x); }}\n"} for name in ("Recieve", "Receive")
    )
    assert learned(before, after) == ["name: lib::Recieve -> lib::Receive"]


def test_a_declaration_that_takes_anothers_place_is_no_rename():
    header = "namespace lib {{\nint First();\nint {}(int x);\nint Last();\n}}\n"
    assert learned({"lib.h": header.format("lib_pull")}, {"lib.h": header.format("lib_put_along")}) == []


def test_a_namespace_that_is_reopened_at_another_depth():
    body = "inline int One() { return 1; }\n"
    before = {"lib.h": f"namespace lib {{\nnamespace old {{\n{body}}}\n}}\n"}
    assert learned(before, {"lib.h": f"namespace core {{\n{body}}}\n"}) == ["name: lib::old -> core"]


def test_a_macro_that_is_only_tested():
    code = "#ifdef {0}\nint a;\n#endif\n#if defined({0}) && B\nint b;\n#endif\n"
    assert learned(code.format("WITH_MKL"), code.format("WITH_BLAS")) == ["name: WITH_MKL -> WITH_BLAS"]


def test_an_include_guard_is_no_rule():
    code = "#ifndef {0}\n#define {0}\nint a;\n#endif\n"
    assert learned({"a.h": code.format("OLD_A_H")}, {"a.h": code.format("NEW_A_H")}) == []


def test_a_leading_scope_operator_that_the_examples_always_write():
    assert learned_from_statements(("old::A();", "::fresh::A();")) == ["name: old::A -> ::fresh::A"]


def test_a_single_fix_is_no_rule():
    assert learned_from_statements(("x = std::min(a, b);", "x = std::max(a, b);")) == []


def test_a_name_that_goes_two_ways_is_no_rule():
    pairs = [("log::Fail();", f"log::{name}();") for name in ("Warn", "Warn", "Abort", "Abort")]
    assert learned_from_statements(*pairs) == []


def test_a_rule_is_kept_out_of_a_file_that_contradicts_it():
    code = "void F() {{ {0}::A(1); {0}::A(2); {0}::A(3); {1}::A(4); }}\n"
    before = dict.fromkeys(("a.cc", "b[1].cc"), code.format("old", "old"))
    after = {"a.cc": code.format("fresh", "fresh"), "b[1].cc": code.format("fresh", "old")}
    assert learned(before, after) == ["name: old::A -> fresh::A exclude=['/b\\\\[1].cc']"]


def test_a_header_that_comes_with_the_new_name():
    before = {f"{n}.cc": f"#include <map>\nint {n} = old::A();\n" for n in "ab"}
    after = {f"{n}.cc": f'#include <map>\n#include "fresh/a.h"\nint {n} = fresh::A();\n' for n in "ab"}
    assert learned(before, after) == ["name: old::A -> fresh::A include=fresh/a.h"]


def test_a_file_that_keeps_a_synonym_weighs_as_one_file():
    before = {"lib.h": LIBRARY} | {f"{name}.cc": user("lib::old::Size* a;") for name in "abc"}
    after = {f"{name}.cc": user("core::Size* a;") for name in "abc"}
    for files in (before, after):
        files["c.cc"] += "namespace lib::old { void F(Size*, Size*, Size*, Size*); }\n"
    assert learned(before, after) == ["name: lib::old::Size -> core::Size exclude=['/c.cc']"]


def test_one_use_is_enough_for_a_macro_that_is_gone():
    before = {"lib.h": "#define OLD_FLAG_int(x)\n#define FLAG_int(x)\n", "a.cc": user("OLD_FLAG_int(a);")}
    after = {"lib.h": "#define FLAG_int(x)\n", "a.cc": user("FLAG_int(a);")}
    assert learned(before, after) == ["name: OLD_FLAG_int -> FLAG_int"]


def test_a_units_own_stand_in_is_no_new_name():
    before = {"g.h": "namespace ir { struct Ptr; }\n", "a.cc": '#include "g.h"\nir::Ptr* a;\nir::Ptr* b;\n'}
    assert learned(before, {"a.cc": '#include "g.h"\nstruct Ptr;\nPtr* a;\nPtr* b;\n'}) == []
