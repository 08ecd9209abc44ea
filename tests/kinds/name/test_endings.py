"""Where a rule ends the old name, the rename is made whole or not at all."""

import pytest

from tests.harness import assert_marked, assert_migrates
from tests.kinds.name.support import rule

RENAME = rule("geo::Area", "geo::Size")
HEADER = "#pragma once\nnamespace geo {\nint Area(int side);\n}\n"
USER = '#include "geo.h"\nint a = geo::Area(2);\n'


def assert_held(rules, files, findings, **options):
    plan = assert_migrates(rules, files, findings=findings, **options)
    assert plan.held and all(change.edits and change.blockers for change in plan.held)
    return plan


def test_a_use_outside_path_is_named_at_the_declaration():
    files = {"geo.h": HEADER, "a.cc": USER, "b.cc": USER}
    plan = assert_held(RENAME, files, ["geo.h:3 outside-paths"], paths=["geo.h"])
    assert "a.cc:2 and 1 more" in plan.findings[0].message


def test_uses_wait_for_a_definition_outside_path():
    assert_held(RENAME, {"geo.h": HEADER, "a.cc": USER}, ["geo.h:3 outside-paths"], paths=["a.cc"])


def test_a_use_that_the_rule_excludes():
    excluding = rule("geo::Area", "geo::Size", 'exclude = ["a.cc"]')
    assert_held(excluding, {"geo.h": HEADER, "a.cc": USER}, ["geo.h:3 outside-paths"])


def test_a_file_that_cannot_be_read_holds_only_the_names_that_it_spells():
    files = {"geo.h": HEADER, "a.cc": USER.encode("utf-16"), "b.cc": "int Other();\n"}
    findings = ["a.cc:1 utf-16", "geo.h:3 utf-16"]
    assert_migrates(RENAME + rule("Other", "Next"), files, {"b.cc": "int Next();\n"}, findings)


def test_a_library_name_goes_site_by_site():
    assert_marked(
        RENAME,
        """
        int a = geo::«Area→Size»(2);
        #define CALL(x) geo::Area##x ⚠token-paste
        """,
    )


def test_a_private_name_is_one_change_in_each_file():
    assert_marked(
        rule("Step", "Advance"),
        {
            "a.cc": "static int «Step→Advance»() { return 1; }\nint a = «Step→Advance»();\n",
            "b.cc": "static int Step() { return 2; } ⚠name-clash\nstatic int Advance = Step();\n",
        },
    )


@pytest.mark.parametrize(
    "other",
    [
        "namespace geo { int Size(int side) { return side; } }\n",
        '#include "geo.h"\nnamespace geo { int Size(long side); }\nint a = geo::Size(1);\n',
        '#define Size(x) 0\n#include "geo.h"\n',
    ],
    ids=["symbol", "overload", "macro"],
)
def test_a_clash_in_any_unit(other):
    assert_migrates(RENAME, {"geo.h": HEADER, "other.cc": other}, findings=["geo.h:3 name-clash"])


def test_the_new_name_in_another_scope_is_no_clash():
    other = "namespace text { int Size(int side) { return side; } }\n"
    assert_migrates(RENAME, {"geo.h": HEADER, "other.cc": other}, {"geo.h": HEADER.replace("Area", "Size")})


def test_the_new_name_would_hide_a_function_from_outside_the_root():
    text = "#include <math.h>\nnamespace geo {\nint Area(int);\ndouble half = floor(2.5);\n}\n"
    assert_held(rule("geo::Area", "geo::floor"), text, ["main.cc:4 name-clash"])


@pytest.mark.parametrize(
    ("member", "use"),
    [("begin", "for (int x : bag) {}"), ("lock", "std::lock_guard<Bag> held(bag);")],
)
def test_a_use_that_no_token_shows(member, use):
    text = f"struct Bag {{ int* {member}(); }};\nvoid Use(Bag& bag) {{\n  {use}\n}}\n"
    assert_held(rule(f"Bag::{member}", "Bag::Open"), text, ["main.cc:1 implicit-use"])
    unused = f"struct Bag {{ int* «{member}→Open»(); }};\n"
    assert_marked(rule(f"Bag::{member}", "Bag::Open"), unused)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Makefile", "CXXFLAGS += -O2 -DTRACE\n"),
        ("CMakeLists.txt", "target_compile_definitions(app PRIVATE TRACE=1)\n"),
        ("setup.py", 'Extension("app", define_macros=[("TRACE", "1")])\n'),
        ("generate.py", 'print("#if TRACE\\nint depth;\\n#endif")\n'),
    ],
)
def test_a_build_file_or_generator_that_spells_a_macro(path, text):
    files = {"main.cc": "#ifndef TRACE\n#define TRACE 0\n#endif\n", path: text}
    assert_held(rule("TRACE", "TRACING"), files, [f"{path}:1 spelled-elsewhere"])


def test_prose_and_longer_words_spell_nothing():
    files = {
        "main.cc": "#define «TRACE→TRACING» 0\n",
        "Makefile": "# -DTRACE is gone\nCXXFLAGS += -DTRACE_ALL -DNO_TRACE\n",
        "README.md": "Set TRACE.\n",
        "tool.py": '"""Turns TRACE on; see #if TRACE."""\n',
    }
    assert_marked(rule("TRACE", "TRACING"), files)


def test_a_literal_counts_only_where_a_macro_makes_the_same_string():
    head = "int Area();\n#define EXPORT(f) Add(#f, f)\n"
    assert_held(
        rule("Area", "Size"),
        head + 'int a = EXPORT(Area);\nint b = Find("Area");\n',
        ["main.cc:4 spelled-elsewhere"],
    )
    assert_marked(rule("Area", "Size"), 'int «Area→Size»();\nint b = Find("Area");\n')


def test_a_private_function_may_be_looked_up_from_another_file():
    files = {
        "a.cc": "static int Area() { return 1; }\n#define EXPORT(f) Add(#f, f)\nint a = EXPORT(Area);\n",
        "b.cc": 'int b = Find("Area");\n',
    }
    assert_held(rule("Area", "Size"), files, ["b.cc:1 spelled-elsewhere"])


def test_a_name_that_a_macro_pastes_together():
    text = "int get_area();\n#define GET(x) get_##x()\nint a = GET(area);\nint b = GET(side);\n"
    assert_held(rule("get_area", "area"), text, ["main.cc:1 token-paste"])


def test_a_skip_comment_on_a_doubtful_site_releases_the_rest():
    text = "struct Box { int area; };\ntemplate <class T> int Of(T t) { return t.area; }"
    renaming = rule("Box::area", "Box::size")
    assert_held(renaming, text, ["main.cc:2 member-access"])
    assert_marked(renaming, text.replace("area", "«area→size»", 1) + "  // kpsmigrate: skip\n")


def test_a_skip_comment_on_a_sure_site_holds_the_rest():
    files = {"geo.h": HEADER, "a.cc": USER.replace(";", ";  // kpsmigrate: skip")}
    assert_held(RENAME, files, ["geo.h:3 held-back"])


@pytest.mark.parametrize("path", ["shapes.def", "shapes.table", "shapes"])
def test_an_included_file_of_any_suffix_follows(path):
    main = f'int «Area→Size»(int);\nint all[] = {{\n#include "{path}"\n}};\n'
    assert_marked(
        rule("Area", "Size"), {"main.cc": main, path: "«Area→Size»(1),\n", "notes.txt": "Area(1)\n"}
    )


@pytest.mark.parametrize("path", ["a.cppm", "a.ixx", "a.txx", "a.h.in", "a.hpp.cmake"])
def test_modules_and_configured_headers_follow(path):
    assert_marked(RENAME, {path: "int a = geo::«Area→Size»(2);\n"})


def test_objective_cpp_is_reported_unless_it_is_a_listed_suffix():
    files = {"geo.h": HEADER, "view.mm": USER}
    assert_held(RENAME, files, ["geo.h:3 objective-c", "view.mm:1 objective-c"])
    renamed = {path: text.replace("Area", "Size") for path, text in files.items()}
    assert_migrates(RENAME, files, renamed, suffixes=(".mm",))


@pytest.mark.parametrize("old", ["geo::Aera", "geo::area", "geo::flat::Area"])
def test_a_misspelled_name_gets_the_nearest_ones(old):
    [note] = assert_migrates(rule(old, "geo::Size"), {"geo.h": HEADER, "a.cc": USER}).notes
    assert "matches nothing" in note and "Did you mean geo::Area?" in note


@pytest.mark.parametrize("renaming", [rule("geo::Extent", "geo::Area"), rule("lib::Old", "lib::New")])
def test_an_applied_rule_or_an_unseen_scope_gets_no_note(renaming):
    assert not assert_migrates(renaming, {"geo.h": HEADER}).notes
