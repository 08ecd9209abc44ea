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


@pytest.mark.parametrize("header", ["int Area(), Size();", "#define Area() 1\n#define Size() 1"])
def test_a_definition_that_the_rule_excludes_lives_on(header):
    files = {"geo.h": header, "a.cc": '#include "geo.h"\nint a = «Area→Size»();\n'}
    assert_marked(rule("Area", "Size", 'exclude = ["geo.h"]'), files)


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
            "b.cc": "static int Step() { return 2; } ⚠name-clash\n"
            "static int Advance = Step(); ⚠self-reference\n",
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
        ("CMakeLists.txt", "list(APPEND APP_DEFS V=$(V) TRACE)\n"),
        ("meson.build", "conf.set('TRACE', 1)\n"),
        (".bazelrc", "build --copt=-DTRACE\n"),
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


def test_the_string_may_hold_a_namespace_that_moves():
    text = "namespace geo { int Area(); }\n#define EXPORT(f) Add(#f, f)\nint a = EXPORT(geo::Area);\n"
    assert_held(rule("geo", "shapes"), text + 'int b = Find("geo::Area");\n', ["main.cc:4 spelled-elsewhere"])


def test_a_private_function_may_be_looked_up_from_another_file():
    files = {
        "a.cc": "static int Area() { return 1; }\n#define EXPORT(f) Add(#f, f)\nint a = EXPORT(Area);\n",
        "b.cc": 'int b = Find("Area");\n',
    }
    assert_held(rule("Area", "Size"), files, ["b.cc:1 spelled-elsewhere"])


def test_a_name_that_a_macro_pastes_together():
    text = "int get_area();\n#define GET(x) get_##x()\nint a = GET(area);\nint b = GET(side);\n"
    assert_held(rule("get_area", "area"), text, ["main.cc:1 token-paste"])


HELD = {
    "generic-paste": "int vec_add(); ⚠token-paste\n#define CAT(a, b) a##b\nint a = CAT(vec_, add)();",
    "paste-of-a-macro": """
        int vec_add(); ⚠token-paste
        #define JOIN_(a, b) a##_##b
        #define JOIN(a, b) JOIN_(a, b)
        #define PREFIX vec
        #define CALL(name) JOIN(PREFIX, name)()
        int a = CALL(add);
        """,
    "listed": 'int vec_add();\n#define ALL(X) X(vec_add)\nint a = Find("vec_add"); ⚠spelled-elsewhere',
    "string-with-a-prefix": """
        int vec_add();
        #define EXPORT(f) Add("op." #f, f)
        int a = EXPORT(vec_add);
        int b = Find("op.vec_add"); ⚠spelled-elsewhere
        """,
    "string-of-another-macro": """
        int vec_add();
        #define EXPORT(f) Add(#f, f)
        #define FIND(f) Find(#f)
        int a = EXPORT(vec_add);
        int b = FIND(vec_add); ⚠spelled-elsewhere
        """,
    "assembly": 'int vec_add();\nvoid f() { asm volatile("call vec_add"); } ⚠spelled-elsewhere',
    "pragma-operator": 'int vec_add();\n_Pragma("omp declare target(vec_add)") ⚠spelled-elsewhere',
    "weak-alias": "int vec_add();\n#pragma weak sum = vec_add ⚠spelled-elsewhere",
    "same-c-symbol": {
        "a.c": "int vec_add(void) { return 1; } ⚠definition",
        "b.cc": 'namespace c { extern "C" { int vec_add(); } }',
    },
    "new-c-symbol": {
        "a.c": "int vec_add(void) { return 1; } ⚠name-clash",
        "b.cc": 'namespace c { extern "C" int plus() { return 2; } }',
    },
    "header-in-a-namespace": {
        "a.h": "int vec_add();",
        "a.c": '#include "a.h"',
        "b.cc": 'namespace c {\n#include "a.h"\n}\nint b = c::vec_add(); ⚠unresolved',
    },
    "forced-include": {
        "pch.h": "namespace v { int vec_add(); }\nusing namespace v;",
        "a.cc": "int a = sizeof(&vec_add); ⚠unresolved",
    },
    "flag-for-the-new-name": {"a.cc": "int vec_add(); ⚠name-clash", "Makefile": "FLAGS = -Dplus=1"},
    "local-around-a-fragment": {
        "a.cc": 'static int vec_add();\nvoid f(int plus) {\n#include "body.inc"\n}',
        "body.inc": "plus += vec_add(); ⚠name-clash",
    },
    "fragment-by-angle-brackets": {
        "src/a.cc": "int vec_add();\n#include <ops.tab>",
        "tables/ops.tab": "int a = vec_add(); ⚠not-yet-declared",
    },
    "computed-include": {
        "a.cc": 'int vec_add(); ⚠out-of-sight\n#define LIST "ops.list"\n#include LIST',
        "ops.list": "int a = vec_add();",
    },
}


@pytest.mark.parametrize("case", HELD)
def test_a_hidden_use_holds_the_rename(case):
    scope = "v::" if case == "forced-include" else ""
    assert assert_marked(rule(f"{scope}vec_add", f"{scope}plus"), HELD[case]).held


WHOLE = {
    "other-paste": "int @();\n#define CAT(a, b) a##b\nint a = CAT(vec_, sub)(), add;",
    "string-of-a-call": 'int @();\n#define CHECK(c) Check(#c, c)\nint a = CHECK(@()), b = Find("vec_add");',
    "member-of-a-parameter": "int @();\ntemplate <class T> int f() { return T::vec_add; }",
    "module-of-that-name": {
        "a.cppm": "export module vec_add;\nexport int @();",
        "b.cc": "import vec_add;\nint b = @();",
    },
    "fragment-in-an-include-folder": {
        "src/a.cc": 'int @();\n#include "ops.tab"',
        "tables/ops.tab": "int a = @();",
    },
    "private-to-a-unit-and-its-fragment": {
        "a.cc": 'static int @();\n#include "a.def"',
        "a.def": "int a = @();",
    },
    "target-and-prose": {
        "a.cc": "int @();",
        "CMakeLists.txt": "target_compile_definitions(vec_add PRIVATE FAST)",
        "vec.pc.in": "Name: vec_add",
        "run.py": 'print("vec_add failed; giving up")',
    },
}


@pytest.mark.parametrize("case", WHOLE)
def test_a_look_alike_holds_nothing(case):
    files = WHOLE[case] if isinstance(WHOLE[case], dict) else {"main.cc": WHOLE[case]}
    marked = {path: text.replace("@", "«vec_add→plus»") for path, text in files.items()}
    assert_marked(rule("vec_add", "plus"), marked)


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("FAST", "QUICK", "#define FAST 1 ⚠name-clash\n#ifdef QUICK\n#endif\n"),
        ("NDEBUG", "RELEASE", "#define NDEBUG ⚠implicit-use\n#include <assert.h>\n"),
        ("Os::kLinux", "Os::linux", "enum class Os { kLinux }; ⚠name-clash\n"),
        (
            "g::len",
            "g::norm",
            "namespace g { struct P; int len(P*); } ⚠name-clash\nint f(g::P* p) { return norm(p); }",
        ),
        (
            "g::trade",
            "g::swap",
            "namespace g { struct P; void trade(P&, P&); } ⚠implicit-use\nint a = std::sort(0, 0);",
        ),
    ],
)
def test_a_name_that_others_rely_on(old, new, text):
    assert assert_marked(rule(old, new), text).held


@pytest.mark.parametrize(
    ("scope", "text"),
    [("txn", "namespace txn { int @(); }"), ("Txn", "struct Txn { static int @(int id); };")],
)
def test_a_function_that_a_range_for_cannot_call(scope, text):
    loop = "\nvoid f(int (&all)[2]) { for (int x : all) {} }"
    assert_marked(rule(f"{scope}::begin", f"{scope}::start"), text.replace("@", "«begin→start»") + loop)


@pytest.mark.parametrize(
    ("old", "new", "files"),
    [
        ("get_a", "fetch_a", "int fetch_a();\n#define GET(x) get_##x()\nint a = GET(a); ⚠token-paste"),
        (
            "S::begin",
            "S::first",
            "struct S { int* first(); };\nvoid f(S s) { for (int x : s) {} } ⚠implicit-use",
        ),
        (
            "FAST",
            "QUICK",
            {"a.cc": "#ifdef QUICK\n#endif\n", "Makefile": "FLAGS = -DFAST ⚠spelled-elsewhere"},
        ),
    ],
)
def test_what_a_partial_run_left_is_still_reported(old, new, files):
    assert_marked(rule(old, new), files)


def test_an_alias_cannot_follow_a_class_key():
    library = "namespace a { namespace n { struct Half {}; } using Half = n::Half; }\n"
    assert_marked(rule("a::n::Half", "a::Half"), library + "struct a::n::Half x; ⚠definition\n")


def test_a_c_function_would_hide_a_class_of_its_name():
    library = "#include <stdlib.h>\nnamespace a { struct abs {}; }\nusing a::abs;"
    assert_marked(
        rule("a::abs", "abs"),
        {"a.h": library, "a.cc": '#include "a.h"\nauto x = a::abs(); ⚠name-clash'},
        paths=["a.cc"],
    )


def test_an_opaque_handle_is_one_change_with_its_struct():
    files = {"a.h": "typedef struct @ Handle;\n", "a.c": '#include "a.h"\nstruct @ { int n; };\n'}
    assert_marked(
        rule("job", "task"), {path: text.replace("@", "«job→task»") for path, text in files.items()}
    )
    plain = {path: text.replace("@", "job") for path, text in files.items()}
    assert_held(rule("job", "task"), plain, ["a.c:2 outside-paths"], paths=["a.c"])
    assert_held(rule("job", "task"), plain, ["a.h:1 outside-paths"], paths=["a.h"])


def test_a_macro_for_final_hides_no_class():
    text = (
        "#define FINAL final\n#define BYTE : char\nstruct Box FINAL { enum E BYTE { @ }; };\nint n = Box::@;"
    )
    assert_marked(rule("Box::kSide", "Box::kEdge"), text.replace("@", "«kSide→kEdge»"))


def test_a_member_that_lookup_cannot_read_keeps_its_uses():
    header = "struct Box;\nOPEN_STRUCT(Box) { enum { kSide }; };\n"
    user = '#include "box.h"\nint n = Box::kSide; ⚠not-yet-declared\n'
    assert_marked(rule("Box::kSide", "Box::kEdge"), {"box.h": header, "a.cc": user})


def test_a_prototype_follows_a_definition_that_has_its_new_name():
    assert_marked(rule("crc", "sum"), {"a.c": "int sum(void) { return 1; }", "b.c": "int «crc→sum»(void);"})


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


@pytest.mark.parametrize("templates", [(), ("gen.py",)])
def test_a_call_that_a_generator_puts_together_holds_a_method_back(templates):
    files = {
        "h.h": "struct Handler { void OnScalar(int); };",
        "gen.py": 'print("#include <h.h>")\nprint("h.%s;" % "OnScalar(1)")\n',
    }
    rules = rule("Handler::OnScalar", "Handler::OnValue")
    assert_migrates(rules, files, findings=["gen.py:2 spelled-elsewhere"], templates=templates)


def test_the_command_that_makes_a_rename_does_not_hold_it_back():
    files = {
        "a.h": "namespace app { struct «Blob→Data» {}; }",
        "port.sh": "kpsmigrate rename app::Blob Data\n",
    }
    assert_marked(rule("app::Blob", "app::Data"), files)
