"""Declarations that change their namespace or their name, with or without a use that shows it."""

import pytest

from tests.learn.support import learned

BOX = """
    struct Box { int @(); virtual int Area(); int depth; };
    struct Cube : Box { int Area() override; };
    struct Bag { int size(); };
    """
USES = '#include "box.h"\nint f(Box a, Box* b, Bag c) { return a.@() + b->@() + c.size(); }\n'


def both_sides(files, old, new):
    return ({path: text.replace("@", word) for path, text in files.items()} for word in (old, new))


def test_a_class_that_moves_with_its_members():
    before = {
        "a.h": "namespace a {\nint Help();\nclass T { int f(); };\nint g();\n}\n",
        "a.cc": '#include "a.h"\nnamespace a {\nint T::f() { return Help(); }\nT one;\n}\n',
    }
    after = {
        "a.h": "namespace a {\nint Help();\nint g();\n}\nnamespace b {\nclass T { int f(); };\n}\n",
        "a.cc": '#include "a.h"\nnamespace b {\nint T::f() { return a::Help(); }\n}\n'
        "namespace a {\nb::T one;\n}\n",
    }
    assert learned(before, after) == ["name: a::T -> b::T"]


@pytest.mark.parametrize(
    "declaration", ["int T(int);", "struct T { int x; };", "enum T { kA };", "using T = int;"]
)
@pytest.mark.parametrize("rest", ["@ int Kept(); }", "int Kept(); @ }"])
def test_a_move_that_no_use_shows(declaration, rest):
    before = "namespace a { " + rest.replace("@", declaration)
    after = f"namespace a {{ int Kept(); }}\nnamespace b {{ {declaration} }}"
    assert learned({"a.h": before}, {"a.h": after}) == ["name: a::T -> b::T"]


def test_the_only_member_of_a_block_does_not_take_its_namespace_along():
    before = {"t.h": "namespace a {\nint T(int);\n}\n", "kept.h": "namespace a {\nint Kept();\n}\n"}
    assert learned(before, {"t.h": "namespace b {\nint T(int);\n}\n"}) == ["name: a::T -> b::T"]


def test_a_namespace_whose_forwarders_stay_behind_is_left_as_a_whole():
    headers = {side + ".h": f"namespace {side} {{\nint F();\nint G();\nint H();\n}}\n" for side in "ab"}
    user = '#include "a.h"\n#include "b.h"\nnamespace @ {\nint Own();\n}\nint x = @::F() + @::G();\n'
    assert learned(*both_sides(headers | {"use.cc": user}, "a", "b")) == ["name: a -> b"]


def test_a_function_that_leaves_the_global_namespace():
    before = {"t.h": "int Run(int);\nint Kept();\n", "a.cc": '#include "t.h"\nint x = Run(1);\n'}
    after = {
        "t.h": "namespace b {\nint Run(int);\n}\nint Kept();\n",
        "a.cc": '#include "t.h"\nint x = b::Run(1);\n',
    }
    assert learned(before, after) == ["name: Run -> b::Run"]


@pytest.mark.parametrize(
    "files",
    [
        {"a.cc": "static int @ = 0;\nint Next() { return ++@; }\n"},
        {"a.h": "extern int @;\n", "a.cc": '#include "a.h"\nint @ = 0;\n'},
        {"a.h": "inline int @ = 0;\n", "a.cc": '#include "a.h"\nint Get() { return @; }\n'},
    ],
)
def test_a_renamed_global(files):
    assert learned(*both_sides(files, "count", "total_calls")) == ["name: count -> total_calls"]


def test_a_method_is_renamed_with_its_declaration():
    files = {"box.h": BOX, "a.cc": USES}
    assert learned(*both_sides(files, "size", "volume")) == ["name: Box::size -> Box::volume"]


def test_a_virtual_function_goes_by_its_topmost_declaration():
    files = {
        "box.h": BOX.replace("@", "size").replace("Area", "@"),
        "a.cc": '#include "box.h"\nint Cube::@() { return 1; }\n'
        "int f(Cube c, Cube d) { return c.@() + d.@(); }\n",
    }
    assert learned(*both_sides(files, "Area", "Surface")) == ["name: Box::Area -> Box::Surface"]


def test_a_field():
    files = {
        "box.h": BOX.replace("@", "size").replace("depth", "@"),
        "a.cc": '#include "box.h"\nint f(Box a, Box b) { return a.@ + b.@; }\n',
    }
    assert learned(*both_sides(files, "depth", "z")) == ["name: Box::depth -> Box::z"]


def test_calls_that_switch_between_two_methods_give_a_pattern():
    header = "struct Box { int size(); int volume(); };\n"
    files = {"a.cc": '#include "box.h"\nint f(Box a, Box b) { return a.@() + b.@(); }\n'}
    before, after = both_sides(files, "size", "volume")
    assert learned(before | {"box.h": header}, after) == ["pattern: $A.size() -> $A.volume()"]


def test_a_keyword_type_that_becomes_a_typedef():
    files = {
        "api.h": "@ Open(@ strict);\n@ Close(void);\n",
        "api.c": '#include "api.h"\n@ Close(void) { @ ok = 1; }\n',
    }
    before, after = both_sides(files, "bool", "lib_bool")
    after["api.h"] = "typedef unsigned char lib_bool;\n" + after["api.h"]
    assert learned(before, after) == ["pattern: bool -> lib_bool"]


def test_a_typedef_named_like_a_keyword_follows_its_uses():
    files = {"api.c": "typedef int @;\n@ Open(@ strict) { @ ok = strict; return ok; }\n"}
    assert learned(*both_sides(files, "bool", "lib_bool")) == [
        "pattern: bool -> lib_bool",
        "pattern: typedef int bool; -> typedef int lib_bool;",
    ]


def test_a_keyword_type_that_mostly_stays():
    before = "int a = 1;\nint b = 2;\n" + "int Get();\n" * 3
    assert learned(before, before.replace("int", "Index", 2)) == []


@pytest.mark.parametrize("owner", ["Box", "Cube"])
def test_calls_alone_show_a_member_s_rename(owner):
    files = {"a.cc": f'#include "box.h"\nint f({owner} a, {owner}* b) {{ return a.@() + b->@(); }}\n'}
    before, after = both_sides(files, "Area", "Surface")
    assert learned(before | {"box.h": BOX.replace("@", "size")}, after) == ["name: Box::Area -> Box::Surface"]


def test_references_that_go_on_leaving_out_a_namespace_make_a_relative_rule():
    before = {
        "r.h": "namespace app { namespace io { int Read(); int Stay(); } }\n",
        "a.cc": '#include "r.h"\nnamespace app { int a = io::Read(), b = io::Read(); }\n',
    }
    after = {
        "r.h": "namespace app { namespace net { int Read(); } namespace io { int Stay(); } }\n",
        "a.cc": before["a.cc"].replace("io::", "net::"),
    }
    assert learned(before, after) == ["name: app::io::Read -> app::net::Read relative=True"]


def test_a_name_that_ends_excludes_no_file():
    uses = '#include "r.h"\nint a = Old() + Old() + Old() + Old();\n'
    before = {"r.h": "int Old();\nint Other();\n", "a.cc": uses, "b.cc": '#include "r.h"\nint b = Old();\n'}
    after = {
        path: text.replace("Old", "Other" if path == "b.cc" else "Olden") for path, text in before.items()
    }
    assert learned(before, after) == ["name: Old -> Olden"]


def test_a_call_on_another_object_renames_no_member():
    text = "struct T { int Fill(P*); };\nvoid f(T x, T y, P* pool) {\n  x.Fill(pool);\n  y.Fill(pool);\n}\n"
    after = text.replace("x.Fill(pool)", "pool->Alloc(&x)").replace("y.Fill(pool)", "pool->Alloc(&y)")
    assert not any(rule.startswith("name") for rule in learned(text, after))
