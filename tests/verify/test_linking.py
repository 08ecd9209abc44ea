"""Renamed symbols are judged across the whole database."""

import pytest

from tests.verify.support import needs

pytestmark = needs("g++")

BASE = ("--base", "HEAD")
WEAK = "__attribute__((weak))"
SUM = "int «Sum→Add»(int a) { return a + 1; }\n"
NOT_THE_SAME = {
    "two classes merge": (
        "template <class T> int Size() { return sizeof(T); }\n"
        "struct «Item→Entry» { long a[4]; };\nint A() { return Size<«Item→Entry»>(); }",
        "template <class T> int Size() { return sizeof(T); }\n"
        "struct Entry { char c; };\nint B() { return Size<Entry>(); }",
        "b.cc already had the new name",
    ),
    "two inline functions take one new name": (
        "inline int «One→Get»() { return 1; }\nint A() { return «One→Get»(); }",
        "inline int «Two→Get»() { return 2; }\nint B() { return «Two→Get»(); }",
        "b.cc takes that name too",
    ),
    "one inline function takes two names": (
        "inline int «Get→One»() { return 1; }\nint A() { return «Get→One»(); }",
        "inline int «Get→Two»() { return 2; }\nint B() { return «Get→Two»(); }",
        "b.cc renames it otherwise",
    ),
    "defined twice": (SUM, "int Add(int) { return 0; }", "b.cc already had the new name"),
    "a caller is left": (SUM, "int Sum(int);\nint B() { return Sum(1); }", "b.cc still has the old name"),
    "an override is left": (f"{WEAK} {SUM}", "int Sum(int) { return 7; }", "b.cc still has the old name"),
    "a default is left": (SUM, f"{WEAK} int Sum(int) {{ return 7; }}", "b.cc still has the old name"),
    "an optional hook is captured": (
        SUM,
        f"{WEAK} int Add(int);\nint B() {{ return Add ? Add(1) : 0; }}",
        "b.cc already had the new name",
    ),
    "a caller pastes the name": (
        SUM,
        "#define CALL(x) x##um\nint CALL(S)(int);\nint B() { return CALL(S)(1); }",
        "b.cc still has the old name",
    ),
    "a caller goes by a label": (
        SUM,
        'int Other(int) asm("_Z3Sumi");\nint B() { return Other(1); }',
        "b.cc still has the old name",
    ),
    "a caller reads the change in a dead arm only": (
        SUM,
        '#if 0\n#include "a.cc"\n#endif\nint Sum(int);\nint B() { return Sum(1); }',
        "b.cc still has the old name",
    ),
    "a constructor's caller is left": (
        "struct E;\nstruct «Box→Crate» { «Box→Crate»(); };\n«Box→Crate»::«Box→Crate»() {}",
        "struct Box { Box(); } box;",
        "b.cc still has the old name",
    ),
    "a unit that may call it does not compile": (SUM, "int B() { return Sum(1); }", "b.cc may have either"),
    "main": ("int «main→start»() { return 0; }", "", "runtime knows main"),
    "the runtime's function": ('extern "C" void «drop→free»(void*) {}', "", "runtime knows free"),
}


@pytest.mark.parametrize(("first", "second", "complaint"), NOT_THE_SAME.values(), ids=NOT_THE_SAME)
def test_a_rename_that_links_otherwise_is_unproven(workspace, first, second, complaint):
    outcome = workspace.verify_change({"a.cc": first, "b.cc": second}, flags="-O0")
    assert (outcome.status, outcome.verdicts["a.cc"]) == (3, "unproven")
    assert complaint in outcome.details


def test_an_option_may_spell_the_name(workspace):
    files = {"a.cc": SUM, "b.cc": "int NAME(int);\nint B() { return NAME(1); }"}
    assert "b.cc still has" in workspace.verify_change(files, flags="-DNAME=Sum").details


@pytest.mark.parametrize("name", ["b.s", "b.S"])
def test_assembly_may_call_it(workspace, name):
    workspace.commit_marked({"a.cc": SUM, name: ".data\n.quad _Z3Sumi\n"})
    database = workspace.write_database([(file, f"g++ -c {file}") for file in ("a.cc", name)])
    assert name in workspace.verify(*BASE, *database).details


def test_only_units_that_may_hold_a_name_are_compiled(workspace, tmp_path):
    log, launcher = tmp_path / "log", tmp_path / "launch"
    launcher.write_text(f'#!/bin/sh\necho "$@" >> "{log}"\nexec "$@"\n')
    launcher.chmod(0o755)
    files = {
        "a.cc": SUM,
        "namesake.cc": "int Sum(long) { return 0; }\nstatic int Add(int) { return 0; }",
        "stranger.cc": "#include <stdio.h>\nint Summary() { return 0; }",
    }
    outcome = workspace.verify_change(files, compiler=f"{launcher} g++")
    assert (outcome.status, outcome.verdicts) == (0, {"a.cc": "identical"})
    assert (log.read_text().count("namesake.cc"), log.read_text().count("stranger.cc")) == (1, 0)


TWO_PROGRAMS = {
    "one/main.cc": "int «Sum→Add»(int);\nint main() { return «Sum→Add»(1); }",
    "one/sum.cc": SUM,
    "two/main.cc": "int Sum(int);\nint main() { return Sum(2); }",
    "two/sum.cc": "int Sum(int) { return 0; }",
}


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("CMakeFiles/{0}.dir/{1}.o", 0),
        ("{0}.p/{1}.o", 0),
        ("{0}", 0),
        ("lib{0}.a.p/{1}.o", 3),
        ("{0}-{1}.o", 3),
    ],
)
def test_separate_programs_may_share_a_name(workspace, output, status):
    workspace.commit_marked(TWO_PROGRAMS)
    commands = [(path, f"g++ -c {path} -o build/{output.format(*path.split('/'))}") for path in TWO_PROGRAMS]
    assert workspace.verify(*BASE, *workspace.write_database(commands)).status == status


def test_two_units_with_a_main_are_two_programs(workspace):
    program = "int Sum(int) { return 0; }\nint main() { return Sum(1); }"
    assert workspace.verify_change({"a.cc": program.replace("Sum", "«Sum→Add»"), "b.cc": program}).status == 0


def test_a_definition_in_another_program_proves_no_call(workspace):
    files = {"a.cc": SUM + "int main() {}", "b.cc": TWO_PROGRAMS["one/main.cc"]}
    assert workspace.verify_change(files).verdicts == {"a.cc": "identical", "b.cc": "unproven"}


def test_a_merge_across_shards_is_seen(workspace):
    first, second, _ = NOT_THE_SAME["two inline functions take one new name"]
    assert workspace.verify_change({"a.cc": first, "b.cc": second}, "--shard", "1/2", flags="-O0").status == 3


WHERE = '#include "near.h"\nconst char* Where() { return __FILE__ + NEAR; }\n'


@pytest.mark.parametrize("listed", ["lib/where.cc", "core/place.cc"], ids=["stale", "regenerated"])
@pytest.mark.parametrize(("near", "status"), [(0, 0), (1, 3)])
def test_a_unit_that_moved_is_compared_with_its_old_self(workspace, listed, near, status):
    workspace.commit(
        {"lib/where.cc": WHERE, "lib/near.h": "#define NEAR 0", "core/near.h": f"#define NEAR {near}"}
    )
    (workspace.root / "lib/where.cc").rename(workspace.root / "core/place.cc")
    outcome = workspace.verify(*BASE, *workspace.describe_build(listed))
    assert (outcome.status, list(outcome.verdicts), outcome.uncovered) == (status, ["core/place.cc"], [])


def test_a_deleted_unit_does_not_pass_beside_a_true_rename(workspace):
    workspace.commit_marked({"a.cc": SUM, "setup.cc": "int Setup();\nint done = Setup();"})
    (workspace.root / "setup.cc").unlink()
    outcome = workspace.verify(*BASE, *workspace.describe_build("a.cc"))
    assert outcome.verdicts == {"a.cc": "identical", "setup.cc": "unproven"}


REGISTRY = """
#define REGISTER(f) const char* key = #f; int (*value)() = f
#define FIND(f) Find(#f)
int «relu→Relu»() { return 42; }
REGISTER(«relu→Relu»);
"""


@pytest.mark.parametrize(
    ("path", "text", "status"),
    [
        ("use.h", 'int x = Find("relu");', 3),
        ("use.h", '#define DEFAULTS "tanh,relu"', 3),
        ("use.h", 'int x = Find("op_relu"); auto prefix = "op_";', 3),
        ("use.h", "int x = FIND(relu);", 3),
        ("use.h", "int x = GET(relu);\n#define GET(f) \\\n  FIND(f)", 3),
        ("use.h", "#define TWICE(f) (2 * f)\nint x = TWICE(relu);", 0),
        ("Keys", '#pragma message "relu"', 3),
        ("use.py", "find('relu')", 3),
        ("use.h", '#include "relu.h"\nint x = Find("prelu") + Find("relu_grad");  // "relu"', 0),
        ("notes.md", '"relu"', 0),
    ],
)
def test_a_stringified_name_may_not_change_while_the_old_one_is_asked_for(workspace, path, text, status):
    outcome = workspace.verify_change({"a.cc": REGISTRY, path: text})
    assert (outcome.status, f"{path}:1 still spells it" in outcome.details) == (status, bool(status))


@pytest.mark.parametrize(
    ("text", "user"),
    [
        ("const char* «relu→Relu»() { return __func__; }", 'int x = Find("relu");'),
        ('extern "C" void «relu→Relu»() {}', 'void* f = dlsym(0, "relu");'),
    ],
)
def test_nor_may_a_function_name_or_a_symbol_that_is_loaded(workspace, text, user):
    assert "use.h:1 still spells it" in workspace.verify_change({"a.cc": text, "use.h": user}).details


def test_a_function_name_is_seen_to_go_beside_a_literal_of_its_own_unit(workspace):
    text = 'const char* «relu→Relu»() { return __func__; }\nconst char* wanted = "relu";\n'
    assert "a.cc:2 still spells it" in workspace.verify_change({"a.cc": text}).details


@pytest.mark.parametrize(("key", "status"), [("Relu", 3), ("«relu→Relu»", 0)])
def test_a_new_key_may_not_be_one_that_was_asked_for_before(workspace, key, status):
    assert workspace.verify_change({"a.cc": REGISTRY, "use.py": f"find('{key}')"}).status == status


def test_a_version_script_may_export_the_old_name(workspace):
    files = {"a.cc": 'extern "C" void «relu→Relu»() {}', "lib.map": "{ global: relu; local: *; };"}
    assert "lib.map:1 still spells it" in workspace.verify_change(files).details


def test_link_time_optimisation_merges_what_each_unit_would_inline(workspace):
    first, second, complaint = NOT_THE_SAME["two inline functions take one new name"]
    first, second = (
        text.replace("return 1", "return Far(1)").replace("return 2", "return Far(2)")
        for text in (first, second)
    )
    files = {"a.cc": f"int Far(int);\n{first}", "b.cc": f"int Far(int);\n{second}"}
    assert complaint in workspace.verify_change(files, flags="-O2 -flto").details


def test_it_still_sees_through_a_forwarding_function(workspace):
    text = "int Far(int);\ninline int Near(int x) { return Far(x); }\nint A(int x) { return «Near→Far»(x); }"
    assert workspace.verify_change({"a.cc": text}, flags="-O2 -flto=auto").status == 0
