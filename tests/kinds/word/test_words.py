import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import parse_rules
from tests.harness import assert_marked, assert_migrates


def rule(old="Old", new="New", more=""):
    return f'[[rule]]\nkind = "word"\nfrom = "{old}"\nto = "{new}"\n{more}\n'


def test_by_default_only_comments_change():
    text = """
        // «Old→New», OldOne, an_Old, éOld, “«Old→New»”, 这个«Old→New»类
        #define M(x) /* «Old→New» */ "Old // Old"
        Old old = f("Old");  /*«Old→New»*/
    """
    assert_marked(rule(), {"main.cc": text, "notes.md": "Old", "a.py": "# Old"})


def test_strings_change_on_request():
    text = r"""
        #include "Old.h"
        #if __has_include("Old.h")
        #define NAME "«Old→New»"
        #endif
        auto a = "\n«Old→New» \\«Old→New» nOld", b = R"Old(«Old→New» \nOld)Old";  // Old
        auto c = 'Old';
    """
    assert_marked(rule(more='in = ["strings"]'), text)
    assert_marked(rule("n", "m", 'in = "strings"'), r'auto a = "\n «n→m»";')
    for mark in ("", "\ufeff"):
        assert_marked(rule("C", "D", 'in = "strings"'), mark + 'extern "C" int f(const char* = "«C→D»");')


def test_text_is_any_other_file_that_paths_names():
    files = {
        "docs/a.md": "«Old→New»\r\n",
        "docs/b.cc": "Old x; // Old",
        "docs/c.bin": "\0 Old",
        "d.md": "Old",
    }
    assert_marked(rule(more='in = ["text"]\npaths = ["docs/"]'), files)


def test_latin_1_stays():
    assert_migrates(rule(), {"a.cc": b"// \xe9 Old \xe9Old"}, {"a.cc": b"// \xe9 New \xe9Old"})


def test_a_new_word_that_holds_the_old_one_is_written_once():
    assert_marked(rule(new="lib::Old"), "// «Old→lib::Old» lib::Old")


def test_the_longer_match_decides():
    assert_marked(rule() + rule("Old one", "Other"), "// «Old one→Other», «Old→New» two")


def test_a_skip_comment_exempts_its_line_and_keeps_its_own_words():
    assert_marked(rule(), "int a;  // Old kpsmigrate: skip[Old]\nint b;  // «Old→New»\n")


def test_a_message_reports():
    rules = '[[rule]]\nkind = "word"\nfrom = "shfl.up"\nin = ["strings"]\nmessage = "It is gone."\n'
    assert_marked(rules, 'asm("shfl.up.b32"); ⚠word-reported\nasm("shfl.upper"); // shfl.up\n')


def test_a_word_rule_releases_the_rename_that_a_flag_holds_back():
    rules = rule("FAST", "SIMD", 'in = ["text"]\npaths = ["CMakeLists.txt"]')
    rules += '[[rule]]\nkind = "name"\nfrom = "FAST"\nto = "SIMD"\n'
    files = {"a.h": "#ifndef «FAST→SIMD»\n#define «FAST→SIMD» 0\n#endif\nint n;\n"}
    assert_marked(rules, files | {"CMakeLists.txt": "f(«FAST→SIMD»=1 -D«FAST→SIMD» NOT-DFAST)\n"})


def test_a_word_waits_for_the_rename_of_the_same_word():
    rules = rule(more='in = ["comments", "strings"]') + rule("teh", "the")
    rules += '[[rule]]\nkind = "name"\nfrom = "a::Old"\nto = "a::New"\n'
    held = "// Old is «teh→the» one. ⚠held-back\nnamespace a { int Old, New; } ⚠name-clash\n"
    assert_marked(rules, held + 'auto s = "Old";\n')
    assert_marked(rules, 'namespace a { int «Old→New»; }  // «Old→New»\nauto s = "a::«Old→New»";\n')


def test_a_comment_takes_a_moved_name_in_full():
    rules = rule() + '[[rule]]\nkind = "name"\nfrom = "a::Old"\nto = "b::New"\n'
    assert_marked(rules, "// «a::Old→b::New», or «Old→New»\n«a::Old→b::New» x;\n")


@pytest.mark.parametrize(
    "text",
    [
        rule(new="a */ b"),
        rule(new="a\\\\"),
        rule(new=""),
        rule(more='in = ["code"]'),
        rule(more='in = "text"'),
    ],
)
def test_a_bad_rule_is_refused(text):
    with pytest.raises(UserError, match="rule 1"):
        parse_rules(text)


ARGUMENTS = rule("old", "fresh", 'in = ["arguments"]')
MACROS = "#define DEF(x) int get_##x(); auto x##_name = #x;\n#define GET(x) get_##x()\n#define ID(x) x\n"


@pytest.mark.parametrize(
    "text",
    [
        "DEF(«old→fresh») int n = GET(«old→fresh») + get_«old→fresh»() + *«old→fresh»_name;",
        "DEF(«old→fresh») DEF(older) int old, old_size, n = ID(old) + get_older() + f(old);",
        "TEST(Suite, «old→fresh») { int old, is_old; CHECK(old); s.get_old(); }",
        "struct old {}; TEST_F(old, Name) {}",
        "DEFINE_bool(old, 1); int n = FLAGS_old; ⚠token-paste",
        "DECLARE_CLASS(old)\nold value; ⚠macro-argument",
        "DEF(old) int get_fresh(), n = get_old(); ⚠name-clash",
        "#define BOTH(x) int x = get_##x();\nDEF(old)\nBOTH(old) ⚠macro-argument",
    ],
)
def test_an_argument_takes_along_what_is_pasted_from_it(text):
    assert_marked(ARGUMENTS, MACROS + text)


def test_an_argument_and_the_rename_of_what_a_library_pastes_from_it():
    rules = ARGUMENTS + '[[rule]]\nkind = "name"\nfrom = "FLAGS_old"\nto = "FLAGS_fresh"\n'
    assert_marked(rules, "DEFINE_bool(«old→fresh», 1); int n = FLAGS_«old→fresh»;")


def test_an_argument_waits_for_a_pasted_name_outside_the_paths():
    files = {"a.h": MACROS + "DEF(old) ⚠outside-paths", "b.cc": '#include "a.h"\nint n = get_old();'}
    assert_marked(ARGUMENTS, files, paths=["a.h"])
