"""Which lines an include rule rewrites, and what it makes of them."""

import json

import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import parse_rules
from tests.harness import assert_migrates

GUARDED = "#pragma once\n"


def rule(old, new, more=""):
    return f'[[rule]]\nkind = "include"\nfrom = "{old}"\nto = {json.dumps(new)}\n{more}\n'


def includes(*names):
    return "".join(f"#include {name}\n" if name[0] in '<"' else f'#include "{name}"\n' for name in names)


MOVE = rule("old/a.h", "new/a.h")
FOLDER = rule("old/", "new/")


@pytest.mark.parametrize(
    "text",
    [
        includes("old/a.hpp", "old/a.h.in", "bold/a.h", "third/old/a.h", "old/sub/a.h", "a.h"),
        '// #include "old/a.h"\n/*\n#include "old/a.h"\n*/\n',
        'auto s = R"(\n#include "old/a.h"\n)";\nauto t = "old/a.h";\n',
        '#error include "old/a.h"\n#define NAME "old/a.h"\n',
        '#if 1  // __has_include("old/a.h")\n#endif\n',
    ],
    ids=["look-alikes", "comments", "strings", "other-directives", "test-in-comment"],
)
def test_near_misses_stay(text):
    assert_migrates(MOVE, text)


@pytest.mark.parametrize(
    "line",
    [
        "#include <{}>\n",
        '  #  include\t"{}"   // why\n',
        '#include"{}"',
        '#include /* a */ "{}" /* b\n c */\n',
        '#include \\\n  "{}"\n',
        '\ufeff#include "{}"\r\n',
        '#if 0\n#import "{}"\n#endif\n',
        "#if defined(X) && __has_include( <{}> )\n#endif\n",
    ],
)
def test_only_the_path_changes(line):
    assert_migrates(MOVE, line.format("old/a.h").encode(), line.format("new/a.h").encode())


def test_quoted_path_means_the_file_beside_the_includer():
    files = {"old/a.h": GUARDED, "vendor/old/a.h": GUARDED, "vendor/x.cc": includes("old/a.h")}
    users = {
        "old/y.cc": includes("a.h"),
        "src/z.cc": includes("../old/a.h"),
        "vendor/w.cc": includes("<old/a.h>"),
    }
    after = {
        "old/y.cc": includes("new/a.h"),
        "src/z.cc": includes("new/a.h"),
        "vendor/w.cc": includes("<new/a.h>"),
    }
    assert_migrates(MOVE, files | users, after, partial=True)


def test_folder_rule_reaches_includes_from_inside_the_folder():
    files = {"old/a.h": GUARDED, "old/sub/b.h": GUARDED, "old/x.cc": includes("a.h", "sub/b.h", "zlib.h")}
    assert_migrates(FOLDER, files, {"old/x.cc": includes("new/a.h", "new/sub/b.h", "zlib.h")}, partial=True)


@pytest.mark.parametrize(("path", "name"), [("old/x.cc", "./a.h"), ("old/sub/x.cc", "../a.h")])
def test_folder_rule_follows_dots_from_inside_the_folder(path, name):
    files = {"old/a.h": GUARDED, path: includes(name), "other/a.h": GUARDED, "other/y.cc": includes("./a.h")}
    assert_migrates(FOLDER, files, {path: includes("new/a.h")}, partial=True)


def test_folder_rule_follows_dots_from_an_include_folder():
    files = {"old/a.h": GUARDED, "old/sub/b.h": GUARDED, "x.cc": includes("../a.h")}
    after = {"x.cc": includes("new/a.h")}
    assert_migrates(FOLDER, files, after, include_dirs=("old/sub",), partial=True)


def test_headers_that_have_moved_already_are_followed():
    files = {"new/a.h": GUARDED, "old/x.cc": includes("a.h", "zlib.h")}
    assert_migrates(FOLDER, files, {"old/x.cc": includes("new/a.h", "zlib.h")})


def test_include_folders():
    files = {"include/old/a.h": GUARDED, "include/old/b.h": includes("a.h"), "x.cc": includes("old/a.h")}
    after = {"include/old/b.h": includes("new/a.h"), "x.cc": includes("new/a.h")}
    assert_migrates(MOVE, files, after, include_dirs=("include",), partial=True)


def test_rule_written_from_the_root_keeps_the_spelling_of_the_line():
    files = {"src/lib/a.h": GUARDED, "x.cc": includes("lib/a.h")}
    assert_migrates(rule("src/lib/a.h", "src/lib/b.h"), files, {"x.cc": includes("lib/b.h")}, partial=True)
    assert_migrates(rule("src/lib/a.h", "core/b.h"), files, findings=["x.cc:1 include-unresolved"])


def test_header_never_includes_itself():
    assert_migrates(MOVE, {"old/a.h": GUARDED, "new/a.h": GUARDED + includes("old/a.h")})


def test_most_specific_rule_wins():
    rules = FOLDER + rule("old/a.h", "core/a.h") + rule("old/gpu/", "zoo/")
    assert_migrates(
        rules, includes("old/a.h", "old/b.h", "old/gpu/c.h"), includes("core/a.h", "new/b.h", "zoo/c.h")
    )


def test_folder_moved_into_itself_moves_once():
    assert_migrates(rule("a/", "a/v2/"), includes("a/x.h", "a/v2/y.h"), includes("a/v2/x.h", "a/v2/y.h"))


def test_paths_and_exclude():
    files = dict.fromkeys(("src/x.cc", "src/gen/y.cc", "z.cc"), includes("old/a.h"))
    rules = rule("old/a.h", "new/a.h", 'paths = ["src/"]\nexclude = ["gen/"]')
    assert_migrates(rules, files, {"src/x.cc": includes("new/a.h")})


def test_lists():
    before = '#include "old/a.h"  // why\nint x;\n'
    assert_migrates(rule("old/a.h", []), before, "int x;\n")
    after = '#include <memory>\n#include "new/a.h"  // why\nint x;\n'
    assert_migrates(rule("old/a.h", ["new/a.h", "<memory>"]), before, after)


def test_has_include_of_a_list():
    before = '#if !__has_include("old/a.h")\n#endif\n'
    after = '#if !(__has_include("b.h") && __has_include("c.h"))\n#endif\n'
    assert_migrates(rule("old/a.h", ["b.h", "c.h"]), before, after)
    assert_migrates(rule("old/a.h", []), before, findings=["main.cc:1 include-tested"])


def test_lines_that_need_a_person():
    assert_migrates(MOVE, '#include_next "old/a.h"\n', findings=["main.cc:1 include-next"])
    assert_migrates(MOVE, '#define H "old/a.h"\n#include H\n', findings=["main.cc:1 include-computed"])
    files = {"new/a.h": GUARDED, "v/new/a.h": GUARDED, "v/x.cc": includes("old/a.h")}
    assert_migrates(MOVE, files, findings=["v/x.cc:1 include-hidden"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("a.h", "o.h", "old/a.h", "z.h"), ("a.h", "new/a.h", "o.h", "z.h")),
        (("z.h", "o.h", "old/a.h", "a.h"), ("z.h", "o.h", "new/a.h", "a.h")),
        (("main.h", "a.h", "o.h", "old/a.h"), ("main.h", "a.h", "new/a.h", "o.h")),
        (("<stdio.h>", "<map>", "o.h", "old/a.h"), ("<stdio.h>", "<map>", "new/a.h", "o.h")),
    ],
    ids=["sorted", "unsorted", "own-header-first", "system-headers-first"],
)
def test_sorted_blocks_stay_sorted(before, after):
    assert_migrates(MOVE, includes(*before), includes(*after))


@pytest.mark.parametrize("end", ["\n", "#define X\n", "// Old things\n", "int x;\n"])
def test_line_stays_in_its_block(end):
    assert_migrates(
        MOVE, includes("o.h") + end + includes("old/a.h"), includes("o.h") + end + includes("new/a.h")
    )


def test_line_moves_with_its_comment_and_the_file_keeps_its_ends():
    before = b'\xef\xbb\xbf#include "o.h"\r\n#include "old/a.h"  // \xb5'
    assert_migrates(MOVE, before, b'\xef\xbb\xbf#include "new/a.h"  // \xb5\r\n#include "o.h"')


def test_order_that_matters_is_kept():
    off = "// clang-format off\n"
    assert_migrates(MOVE, off + includes("o.h", "old/a.h"), off + includes("o.h", "new/a.h"))
    assert_migrates(FOLDER, includes("o.inc", "old/a.inc"), includes("o.inc", "new/a.inc"))


NEW, OLD = includes("new/a.h"), includes("old/a.h")


@pytest.mark.parametrize(
    "text",
    [
        NEW + "{}",
        "{}" + NEW,
        "{}" + includes("b.h") + NEW,
        NEW + "#if X\n{}#endif\n",
        f"#ifdef X\n{NEW}#else\n{NEW}#endif\n{{}}",
        f"#ifdef X\n{NEW}#endif\n#if defined(X)\n{{}}#endif\n",
    ],
    ids=["earlier", "later", "later-in-unsorted-block", "outer", "every-arm", "same-condition"],
)
def test_duplicate_goes(text):
    files = {"new/a.h": GUARDED, "main.cc": text.format(OLD)}
    kept = text.format("") if "b.h" not in text else NEW + includes("b.h")
    assert_migrates(MOVE, files, kept)


@pytest.mark.parametrize(
    ("header", "text"),
    [
        (GUARDED, f"#if X\n{NEW}#endif\n{{}}"),
        (GUARDED, f"#if X\n{NEW}#else\n{{}}#endif\n"),
        (GUARDED, "{}int x;\n" + NEW),
        ("ITEM(a)\n", NEW + "{}"),
        ("#ifndef A\n#define A\n#endif\nITEM(a)\n", NEW + "{}"),
    ],
    ids=["conditional", "other-arm", "later-block", "unguarded", "partly-guarded"],
)
def test_duplicate_stays(header, text):
    assert_migrates(MOVE, {"new/a.h": header, "main.cc": text.format(OLD)}, text.format(NEW))


def test_skipped_line_holds_no_other_back():
    text = '#include "{}/a.h"\n#include "old/b.h"  // kpsmigrate: skip\n#include "p.h"\n'
    assert_migrates(rule("old/", "zoo/"), text.format("old"), text.format("zoo"))


def test_skipped_line_makes_no_duplicate():
    skipped = "// kpsmigrate: skip\n" + OLD + "\n"
    assert_migrates(MOVE, skipped + OLD, skipped + NEW)


def test_backslashes():
    assert_migrates(FOLDER, includes("old\\sub\\a.h"), includes("new/sub/a.h"))


def test_duplicates_that_the_rule_did_not_make_stay():
    assert_migrates(MOVE, includes("b.h", "b.h", "old/a.h"), includes("b.h", "b.h", "new/a.h"))


def test_two_old_headers_become_one_line():
    assert_migrates(MOVE + rule("old/b.h", "new/a.h"), includes("old/a.h", "old/b.h"), NEW)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (rule("old/", "new/a.h"), "both be folders"),
        (rule("a.h", "a.h"), "repeats `from`"),
        (rule("old/*.h", "a.h"), "no header path"),
        (rule("a.h", 'b.h"\n#define X'), "no header path"),
        (rule("a.h", "../b.h"), "below the root"),
        (rule("", "b.h"), "no header path"),
        ('[[rule]]\nkind = "include"\nfrom = "a.h"', "`to` is missing"),
    ],
)
def test_bad_rules(text, problem):
    with pytest.raises(UserError, match=f"rules.toml: rule 1.*{problem}"):
        parse_rules(text)


def test_feeds():
    first, second, inner = parse_rules(MOVE + rule("new/", "newer/") + rule("a/", "a/v2/")).rules
    assert first.feeds(second)
    assert not second.feeds(first)
    assert not first.feeds(first)
    assert not inner.feeds(inner)
