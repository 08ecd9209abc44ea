import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.plan import FileResult, Plan
from kpsmigrate.formatting import formatter, reflow
from kpsmigrate.workspace.project import Project
from tests.formatting.support import LONG, needs_clang_format, renaming
from tests.harness import write_files

pytestmark = needs_clang_format

NARROW = "BasedOnStyle: LLVM\nColumnLimit: 40\n"
BEFORE = "int   kept;\nint x = call(old, second);\n"
EDITED = BEFORE.replace("old", LONG)
WRAPPED = f"int   kept;\nint x = call({LONG},\n             second);\n"


def formatted(root, files, style=NARROW, **settings):
    write_files(root, style if isinstance(style, dict) else {".clang-format": style})
    plan = reflow(renaming(files), Project(root, **settings))
    return {path: result.after.decode("latin-1") for path, result in plan.files.items()}, plan.notes


def test_only_changed_lines_are_reflowed(tmp_path):
    assert formatted(tmp_path, {"a.cu": BEFORE}) == ({"a.cu": WRAPPED}, [])


def test_the_nearest_style_governs_and_only_sources(tmp_path):
    styles = {"a/.clang-format": NARROW, "a/wide/_clang-format": "ColumnLimit: 200\n"}
    files = dict.fromkeys(["a/x.cc", "a/wide/x.cc", "b/x.cc", "a/x.py", "a/template.h"], BEFORE)
    results, _ = formatted(tmp_path, files, styles, templates=("template.h",))
    assert results == dict.fromkeys(files, EDITED) | {"a/x.cc": WRAPPED}


def test_a_bom_line_endings_and_odd_bytes_survive(tmp_path):
    def saved(text):
        return "\xef\xbb\xbf// \xd6\xd0\xce\xc4\r\n" + text.replace("\n", "\r\n")

    assert formatted(tmp_path, {"a.cc": saved(BEFORE).encode("latin-1")})[0] == {"a.cc": saved(WRAPPED)}


@pytest.mark.parametrize("style", ["DisableFormat: true\n", "Language: Java\n"])
def test_a_style_may_leave_a_file_out(tmp_path, style):
    assert formatted(tmp_path, {"a.cc": BEFORE}, style) == ({"a.cc": EDITED}, [])


def test_a_file_that_the_program_ignores_on_disk_is_not_formatted(tmp_path):
    script = '#!/bin/sh\nfor last; do :; done\ncase "$last" in /*/a.cc) ;; *) exec clang-format "$@";; esac\n'
    files = {"a.cc": BEFORE, "b.cc": BEFORE}
    write_files(tmp_path, files | {"bin/format": script, ".clang-format-ignore": "a.cc\n"})
    (tmp_path / "bin/format").chmod(0o755)
    assert formatted(tmp_path, files, clang_format="bin/format")[0] == {"a.cc": EDITED, "b.cc": WRAPPED}


def test_a_skip_comment_is_not_parted_from_its_code(tmp_path):
    line = "int x = call(kept, old, second, third);  // kpsmigrate: skip[kept]\n"
    results, notes = formatted(tmp_path, {"a.cc": line})
    assert results == {"a.cc": line.replace("old", LONG)}
    assert "skip comment" in notes[0]


def test_an_edit_that_formatting_takes_back_is_dropped(tmp_path):
    write_files(tmp_path, {".clang-format": NARROW})
    assert (
        reflow(Plan({"a.cc": FileResult(b"int x;\n", b"int  x;\n", ((3, 5),))}), Project(tmp_path)).files
        == {}
    )


def test_removing_a_line_leaves_its_neighbours_but_no_double_gap(tmp_path):
    write_files(tmp_path, {".clang-format": NARROW})
    tight = FileResult(b"", b"int  a;\nint  b;\n", ((8, 8),))
    spaced = FileResult(b"", b"int a;\n\n\nint b;\n", ((8, 8),))
    plan = reflow(Plan({"a.cc": tight, "b.cc": spaced}), Project(tmp_path))
    assert [result.after for result in plan.files.values()] == [tight.after, b"int a;\n\nint b;\n"]


def test_without_the_program_one_note_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    results, notes = formatted(tmp_path, {"a.cc": BEFORE, "b.cc": BEFORE})
    assert (set(results.values()), len(notes)) == ({EDITED}, 1)


def test_a_file_past_the_limit_stands_unformatted_and_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(formatter, "MAX_COST", 10)
    results, notes = formatted(tmp_path, {"a.cc": BEFORE})
    assert (results, notes[0].partition(":")[0]) == ({"a.cc": EDITED}, "a.cc")


def test_a_huge_statement_stands_unformatted(tmp_path):
    text = f"int x = f(old{', 1' * 40_000});\n"
    results, notes = formatted(tmp_path, {"a.cc": text})
    assert (results == {"a.cc": text.replace("old", LONG)}, len(notes)) == (True, 1)


def test_a_configured_program_must_exist(tmp_path):
    with pytest.raises(UserError, match="tools/format"):
        formatted(tmp_path, {"a.cc": BEFORE}, clang_format="tools/format")


@pytest.mark.parametrize("count", [1, 20])
def test_a_bad_style_file_is_an_error_that_quotes_the_program(tmp_path, count):
    with pytest.raises(UserError, match="NoSuchKey"):
        formatted(tmp_path, {f"{number}.cc": BEFORE for number in range(count)}, "NoSuchKey: 1\n")


def test_progress_ends_at_the_total(tmp_path):
    write_files(tmp_path, {".clang-format": NARROW})
    calls = []
    reflow(
        renaming({f"{n}.cc": BEFORE for n in range(12)}),
        Project(tmp_path),
        1,
        lambda *call: calls.append(call),
    )
    assert calls[-1] == (12, 12)
