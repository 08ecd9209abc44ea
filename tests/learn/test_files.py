"""`file` and `word` rules, from commits and from two trees."""

import pytest

from tests.cli.support import commit, git
from tests.harness import write_files
from tests.learn.support import learned, rules_in

TIMER = "#ifndef {0}_H\n#define {0}_H\n" + "".join(f"int Tick{n}();\n" for n in range(9)) + "#endif\n"
BEFORE = {
    "util/timer.h": TIMER.format("TIMER"),
    "util/stays.h": "int stays;\n",
    "net/socket.h": "int Open();\n",
    "net/socket.cc": '#include "socket.h"\nint Open() { return 1; }\n',
    "net/CMakeLists.txt": "add_library(net socket.cc)\n",
    "main.cc": '#include "util/timer.h"\n\n#include "net/socket.h"\nint main() { return Open(); }\n',
    "CMakeLists.txt": "add_subdirectory(net)\nadd_executable(app main.cc util/timer.h)\n",
}
AFTER = {
    **{path.replace("net/", "io/net/"): text for path, text in BEFORE.items() if "timer" not in path},
    "util/clock.h": TIMER.format("CLOCK"),
    "main.cc": BEFORE["main.cc"].replace("timer", "clock").replace("net/", "io/net/"),
    "CMakeLists.txt": "add_subdirectory(io/net)\nadd_executable(app main.cc util/clock.h)\nlink(app m)\n",
}


@pytest.mark.parametrize("source", ["--commit", "--trees"])
def test_moves_become_file_rules_and_other_build_edits_are_listed(tree, cli, tmp_path, source):
    commit(tree, BEFORE)
    git(tree, "rm", "-rq", ".")
    commit(tree, AFTER)
    write_files(tmp_path / "old", BEFORE)
    run = cli("learn", source, *(["HEAD"] if source == "--commit" else [tmp_path / "old", tree]))
    assert rules_in(run.out) == ["file: net/ -> io/net/", "file: util/timer.h -> util/clock.h"]
    assert "Build edits that no rule makes:\n  CMakeLists.txt:3: adds `link( app m )`\n" in run.err
    assert "(100%)" in run.err


def test_a_folder_in_which_something_stays_moves_file_by_file(tree, cli):
    commit(tree, {"a/x.h": "int x;\n", "a/y.cc": "int y;\n", "a/notes.txt": "stays"})
    (tree / "b").mkdir()
    git(tree, "mv", "a/x.h", "a/y.cc", "b")
    commit(tree, {})
    assert rules_in(cli("learn", "--commit", "HEAD").out) == [
        "file: a/x.h -> b/x.h",
        "file: a/y.cc -> b/y.cc",
    ]


def test_a_misspelling_that_is_gone_needs_one_site():
    before = {"a.cc": '// Will recieve it.\nauto s = "cannot\\nrecieve";\n'}
    after = {"a.cc": before["a.cc"].replace("recieve", "receive")}
    assert learned(before, after) == ["word: recieve -> receive in=['comments', 'strings']"]
    assert learned(before | {"b.cc": "int recieve;"}, after) == [
        "word: recieve -> receive in=['strings'] paths=['/a.cc']"
    ]


def test_reworded_prose_is_no_rule():
    before = '// Opens a file.\nauto s = "bad input";\n// Closes a file.\n'
    assert learned(before, before.replace(" a ", " the ").replace("bad", "wrong")) == []


def test_a_renamed_name_follows_into_strings_and_build_files():
    before = {
        "a.h": 'namespace n { struct Grid {}; }  // n::Grid\nauto s = "a n::Grid";\n',
        "a.cc": '#include "a.h"\nn::Grid a;\nn::Grid b;\n',
        "gen.py": "TYPE = 'Grid'\n",
    }
    assert learned(before, {path: text.replace("Grid", "Mesh") for path, text in before.items()}) == [
        "name: n::Grid -> n::Mesh",
        "word: Grid -> Mesh in=['strings']",
        "word: Grid -> Mesh in=['text'] paths=['/gen.py']",
    ]


def test_a_word_that_stays_elsewhere_in_the_examples_is_no_rule():
    before = 'auto a = "op_one", b = "op_one", c = "x op_one";\n'
    assert learned(before, before.replace('"op_one"', '"op_two"')) == []


def many_files(text):
    """Among this many, a change at one place is taken for a one-off unless something backs it."""
    return {f"f{number}.cc": "int n = 1;\n" for number in range(10)} | {"a.cc": text}


def learned_from_respelling(text, old, new):
    before = many_files(text)
    return learned(
        before, {path: each.replace(old, new).replace("1;", "2;") for path, each in before.items()}
    )


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("void f(V v) { for (auto verbos : v) g(verbos); }", "variable: verbos -> verbose"),
        ("class C { int f() { return verbos; } int verbos; };", "name: C::verbos -> C::verbose"),
        ("static int verbos() {} int m = verbos();", "name: verbos -> verbose"),
        (
            "#define GET(v) auto* v = Find();\nvoid f() { GET(verbos) g(verbos); }",
            "variable: verbos -> verbose",
        ),
        ("#define FN(f) int f(int a)\nFN(verbos) {} auto p = verbos;", "name: verbos -> verbose"),
        (
            "#define FLAG(f) bool FLAGS_##f;\nFLAG(verbos) bool b = FLAGS_verbos;",
            "word: verbos -> verbose in=['arguments']",
        ),
    ],
)
def test_a_correction_in_one_file_of_many_is_a_rule(text, rule):
    assert learned_from_respelling(text, "verbos", "verbose") == [rule]


def test_another_variable_in_one_file_of_many_is_no_rule():
    assert learned_from_respelling("void f(V v) { for (auto item : v) g(item); }", "item", "row") == []


def test_a_renamed_macro_follows_into_its_flag():
    before = {
        "a.cc": "#ifdef WITH_OLD\nint a;\n#endif\n#if WITH_OLD\n#endif\n",
        "Makefile": "F = -DWITH_OLD\n",
    }
    assert learned(before, {path: text.replace("OLD", "NEW") for path, text in before.items()}) == [
        "name: WITH_OLD -> WITH_NEW",
        "word: WITH_OLD -> WITH_NEW in=['text'] paths=['/Makefile']",
    ]
