import pytest

from tests.harness import assert_marked, assert_migrates
from tests.kinds.file.support import assert_moves, rules_for

TIMER = {"src/util/timer.h": "src/core/clock.h"}
MOVED = "src/«util/timer→core/clock».h"


def test_each_include_keeps_its_style():
    assert_moves(
        TIMER,
        {
            MOVED: "#pragma once\n",
            "src/util/timer.cc": '#include "«timer→../core/clock».h"\n',
            "src/core/a.cc": '#include "«../util/timer→clock».h"\n',
            "src/b.cc": '#include "./«util/timer→core/clock».h"\r\n',
            "app/c.cc": '#  include <«util/timer→core/clock».h>  // why\n// #include "util/timer.h"\n',
            "app/d.cc": '\ufeff#include "src/«util/timer→core/clock».h"',
            "app/e.cc": '#if __has_include(<«util/timer→core/clock».h>)\n#endif\nauto s = "util/timer.h";\n',
            "app/f.cc": '#include "src«\\util\\timer→/core/clock».h"\n',
            "other/timer.h": "",
            "other/g.cc": '#include "timer.h"\n',
        },
    )


def test_the_files_own_includes_follow():
    own = """
        #include "«→../util/»log.h"
        #include <vector>

        #include "«../core/→»base.h"
        #include "src/util/log.h"
        #include "generated.h"
    """
    assert_moves(TIMER, {MOVED: own, "src/util/log.h": "", "src/core/base.h": ""})


def test_files_that_move_together_keep_their_includes():
    assert_moves(
        {"a/": "deep/b/"},
        {
            "«a→deep/b»/x.h": '#include "y.h"\n\n#include "«→../»../top.h"\n',
            "«a→deep/b»/y.h": "",
            "«a→deep/b»/logo.png": "\0",
            "top.h": "",
            "ab/z.cc": '#include "«a→deep/b»/x.h"\n',
        },
    )


def test_a_header_that_leaves_its_include_folder():
    assert_moves(
        {"include/lib/a.h": "src/detail/a.h"},
        {
            "«include/lib→src/detail»/a.h": "",
            "src/util/b.h": "",
            "test/one.cc": '#include «<lib/a.h>→"../src/detail/a.h"»\n',
            "test/two.cc": '#include "«lib→detail»/a.h"\n\n#include "util/b.h"\n',
        },
    )


def test_a_sorted_block_stays_sorted_unless_the_order_matters():
    files = {MOVED: "#pragma once\n", "src/mid.h": "#pragma once\n"}
    line = '#include "src/mid.h"'
    block = f'«{line}\n#include "src/util/timer.h"  // c→#include "src/core/clock.h"  // c\n{line}»'
    assert_moves(TIMER, files | {"a.cc": block})
    files = {MOVED: "#pragma once\nMid m;\n", "src/mid.h": "#pragma once\nstruct Mid {};\n"}
    assert_moves(TIMER, files | {"a.cc": '#include "src/mid.h"\n#include "src/«util/timer→core/clock».h"\n'})


def test_an_include_that_the_new_file_would_capture_is_spelled_out():
    files = {MOVED: "", "include/clock.h": "", "src/core/a.cc": '#include "«→../../include/»clock.h"\n'}
    assert_moves(TIMER, files)


def test_a_library_header_that_the_new_file_would_hide_holds_the_move_back():
    assert_moves(TIMER, {"src/util/timer.h": "", "src/core/a.cc": '#include "clock.h" ⚠include-hidden\n'})


def test_a_file_cannot_take_the_name_of_a_system_header_in_the_root():
    assert_moves({"x/a.h": "string.h"}, {"x/a.h": "", "x/a.cc": "#include <string.h> ⚠include-hidden\n"})


def test_a_system_header_of_the_same_name_stays():
    files = {
        "src/«time→clock».h": "#include <time.h>\n",
        "a.cc": "#include <time.h>\n#include <sys/time.h>\n",
    }
    assert_moves({"src/time.h": "src/clock.h"}, files)


def test_a_name_that_fits_two_files_is_settled_by_the_build():
    files = {"one/util.h": "", "two/util.h": "", "app/a.cc": '#include "util.h" ⚠include-unresolved\n'}
    assert_moves({"one/util.h": "one/tools.h"}, files)
    files = {"one/«util→tools».h": "", "two/util.h": ""}
    for folder, line in ("one", "«util→tools».h"), ("two", "util.h"):
        build = {"app/CMakeLists.txt": f"include_directories(../{folder})", "app/a.cc": f'#include "{line}"'}
        assert_moves({"one/util.h": "one/tools.h"}, files | build)


def test_macros_generators_and_other_languages_follow():
    assert_moves(
        TIMER,
        {
            MOVED: "",
            "a.cc": '#define TIMER "«util/timer→core/clock».h"\n#include TIMER\n#define S "util/timer.h"\n',
            "gen.cc": 'auto line = "#include \\"«util/timer→core/clock».h\\"\\n";\n',
            "gen.py": 'TEXT = """\n#include "src/«util/timer→core/clock».h"\n"""\n',
            "config.h.in": "#include <«util/timer→core/clock».h>\n",
            "boot.S": '#include "«util/timer→core/clock».h"\n',
            "README.md": '#include "util/timer.h"\n',
        },
    )


def test_an_include_that_macros_put_together_holds_the_move_back():
    user = "#define S(x) #x\n#define PATH(x) S(util/x.h)\n#include PATH(timer)\n"
    assert_moves(TIMER, {"src/util/timer.h": "⚠include-computed", "a.cc": user})


def test_an_includer_outside_path_holds_the_move_back():
    files = {"src/util/timer.h": "⚠outside-paths", "app/a.cc": '#include "util/timer.h"\n'}
    assert_moves(TIMER, files, paths=["src/util/timer.h"])


def test_a_held_move_leaves_no_trace_in_the_others():
    assert_moves(
        {"a.h": "x/a.h", "b.h": "x/b.h"},
        {
            "«→x/»a.h": '#include "«→../»b.h"\n',
            "b.h": "",
            "c.cc": '#include_next "b.h" ⚠include-next\n',
        },
    )


@pytest.mark.parametrize(
    "guard",
    [
        "SRC_«UTIL_TIMER→CORE_CLOCK»_H_",
        "ACME_«UTIL_TIMER→CORE_CLOCK»_H",
        "__«TIMER→CLOCK»_H__",
        "«timer→clock»_h",
        "ACME_«TIMER→CLOCK»_INCLUDED",
        "A_STOPWATCH_H",
        "OLDTIMER_H",
    ],
)
def test_a_guard_that_is_made_from_the_path_follows(guard):
    text = f"#ifndef {guard}\n#define {guard}\n#endif  // {guard}\n"
    assert_moves(TIMER, {MOVED: text, "a.cc": f"#ifdef {guard}\n#endif\n"})


@pytest.mark.parametrize("other", [{"b.h": "#define CLOCK_H\n"}, {"Makefile": "CFLAGS = -DTIMER_H\n"}])
def test_a_guard_stays_where_a_new_name_could_do_harm(other):
    assert_moves(TIMER, {MOVED: "#ifndef TIMER_H\n#define TIMER_H\n#endif\n"} | other)


@pytest.mark.parametrize(
    "moves",
    [{"a.h": "b.h"}, {"a.h": "b.h/a.h"}, {"a.h": "a.h/a.h"}, {"a.h": "dir"}],
)
def test_a_place_that_is_taken_is_refused(moves):
    files = {"a.h": "⚠cannot-move", "b.h": "", "dir/a.h": "", "main.cc": '#include "a.h"\n'}
    assert_moves(moves, files)


def test_a_swap_is_refused():
    assert_moves({"a.h": "b.h", "b.h": "a.h"}, {"a.h": "1 ⚠cannot-move", "b.h": "2 ⚠cannot-move"})


def test_a_folder_moves_into_itself_once():
    files = {"a/«→v2/»x.h": "", "a/v2/y.h": "", "main.cc": '#include "a/«→v2/»x.h"\n\n#include "a/v2/y.h"\n'}
    assert_moves({"a/": "a/v2/"}, files)


def test_the_most_specific_rule_decides():
    assert_moves({"a/": "b/", "a/x.h": "c/x.h"}, {"«a→c»/x.h": "", "«a→b»/y.h": '#include "«→../c/»x.h"\n'})


def test_code_that_arrives_after_the_move_follows_it():
    assert_moves(
        TIMER,
        {
            "src/core/clock.h": "",
            "src/util/late.cc": '#include "«timer→../core/clock».h"\n\n#include <timer.h>\n',
            "CMakeLists.txt": "add_library(a src/«util/timer→core/clock».h)",
        },
    )


def test_the_users_of_a_library_can_run_its_rule():
    text = "#include <lib/«old→new»/a.h>\n\n#include <lib/«b→c».h>\n#include <other/b.h>\n#include <b.h>\n"
    assert_moves({"include/lib/old/": "include/lib/new/", "include/lib/b.h": "include/lib/c.h"}, text)


def test_other_rules_of_the_file_know_the_old_path():
    rules = rules_for({"a.h": "b.h"}) + '[[rule]]\nkind = "name"\nfrom = "F"\nto = "G"\n'
    assert_marked(rules, {"«a→b».h": "int «F→G»();\n", "main.cc": '#include "«a→b».h"\nint n = «F→G»();\n'})


def test_a_later_rule_file_edits_the_moved_file_and_reports_its_old_place():
    later = (
        '[[rule]]\nkind = "word"\nfrom = "x"\nto = "y"\n[[rule]]\nkind = "word"\nfrom = "z"\nmessage = "m"\n'
    )
    plan = assert_migrates(
        [rules_for({"a.h": "b.h"}), later, rules_for({"b.h": "c.h"})],
        {"a.h": "// x\n// z\n"},
        {"a.h": None, "c.h": "// y\n// z\n"},
        ["a.h:2 word-reported"],
    )
    assert plan.moves == {"a.h": "c.h"}


def test_other_rules_see_a_header_that_has_moved_already():
    rules = rules_for({"lib/a.h": "lib/b.h"}) + '[[rule]]\nkind = "name"\nfrom = "n::F"\nto = "n::G"\n'
    main = '#include "lib/«a→b».h"\nint n = n::«F→G»();\n'
    assert_marked(rules, {"lib/b.h": "namespace n { int G(); }\n", "main.cc": main})


@pytest.mark.parametrize(("old", "note"), [("src/tmier.h", "Check the spelling"), ("src", "is a folder")])
def test_a_rule_that_moves_nothing_gets_a_note(old, note):
    assert note in assert_moves({old: "lib"}, {"src/timer.h": "int a;\n"}).notes[0]


def test_a_literal_that_spells_the_path_waits_for_a_word_rule():
    moves = {"t/data/x.bin": "t/in/x.bin"}
    assert_moves(moves, {"t/data/x.bin": "", "a.cc": 'File f("../data/x.bin"); ⚠spelled-elsewhere\n'})
    rules = rules_for(moves) + '[[rule]]\nkind = "word"\nfrom = "data/x"\nto = "in/x"\nin = ["strings"]\n'
    assert_marked(rules, {"t/«data→in»/x.bin": "", "a.cc": 'File f("«data→in»/x.bin"), g("x.bin");\n'})
