import json

import pytest

from kpsmigrate.core.outcomes import Finding
from kpsmigrate.core.plan import FileResult, Plan, PlannedEdit
from kpsmigrate.reports import machine
from kpsmigrate.reports.edits import placed_edits
from kpsmigrate.reports.findings import finding_lines, findings_after
from kpsmigrate.reports.preview import file_preview, statistics
from kpsmigrate.reports.text import Painter

PLAIN = Painter(colour=False)


def finding_at(text, word="HERE", path="a.cc", message="Edit it."):
    above = text[: text.index(word)]
    return Finding(path, above.count("\n") + 1, len(above.rpartition("\n")[2]) + 1, "r", "clash", message)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("HERE\nold\n", "HERE\nnew\nnew\n"),
        ("old\nx\n  HERE\n", "#include <a>\nnew\nx\n  HERE\n"),
        ("gone\ngone\nHERE\n", "HERE\n"),
        ("x\nf(a::old, HERE);\n", "x\nf(b::c::longer, HERE);\n"),
        ("f(old, old,\n  HERE, é);\n", "f(é::longer,\n  é::longer,\n  1, HERE,\n  é);\n"),
        ("f(a,\r\n  HERE);\r\n", "f(b, HERE);\r\n"),
    ],
)
def test_findings_follow_their_text_into_the_written_file(before, after):
    plan = Plan({"a.cc": FileResult(before.encode(), after.encode())}, findings=[finding_at(before)])
    assert findings_after(plan) == [finding_at(after)]


def test_the_lines_that_a_message_cites_follow_too():
    files = {"b.h": FileResult(b"f(old);\n  g(old);\n", b"f(\n  newer);\n  g(newer);\n")}
    plan = Plan(files, findings=[finding_at("HERE", message="See b.h:2, (b.h:1) and sub/b.h:2.")])
    assert findings_after(plan) == [finding_at("HERE", message="See b.h:3, (b.h:1) and sub/b.h:2.")]


def test_a_finding_shows_its_line_and_points_at_the_site():
    text = "\n\t/*文*/ f(HERE);\r\n"
    assert list(finding_lines([finding_at(text)], lambda path: text.encode(), PLAIN)) == [
        "a.cc:2:10: clash: Edit it. [r]",
        "    2 |     /*文*/ f(HERE);",
        "      |              ^",
    ]


def test_a_long_line_is_cut_around_the_site():
    text = "x" * 100_000 + " HERE " + "y" * 100_000
    _, line, pointer = finding_lines([finding_at(text)], lambda path: text.encode(), PLAIN)
    assert len(line) < 200
    assert line.index("HERE") == pointer.index("^")


def test_a_terminal_obeys_nothing_in_users_text():
    text = "HERE \x1b[2J \x9b \u202e \x07"
    finding = finding_at(text, path="a\n\x1b\udcff.cc", message=text)
    result = FileResult(text.encode(), text.encode() + b"\xff")
    lines = [
        *finding_lines([finding], lambda path: text.encode(), PLAIN),
        *file_preview(finding.path, result, PLAIN),
        *statistics(Plan({finding.path: result}), PLAIN),
        *machine.as_github([finding], ""),
    ]
    assert all(line.isprintable() for line in lines)
    assert lines[0].startswith(r"a\n\x1b\xff.cc:1:1: clash: HERE \x1b[2J \x9b \u202e \x07")


def test_the_preview_marks_changed_words_and_not_moved_ones():
    result = FileResult(b"top\nf(ctx, b);\n", b"top\nf(dev_ctx,\n  b);\n")
    assert list(file_preview("a.cc", result, PLAIN)) == [
        "a.cc",
        "   1   top",
        "   2 - f(ctx, b);",
        "   2 + f(dev_ctx,",
        "   3 +   b);",
        "",
    ]
    coloured = "".join(file_preview("a.cc", result, Painter(colour=True)))
    assert [part.partition("\x1b")[0] for part in coloured.split("\x1b[1;7;")[1:]] == ["31mctx", "32mdev_ctx"]


def test_statistics_count_lines():
    files = {"a.cc": FileResult(b"a\nb\n", b"c\nd\nb\n"), "gone.h": FileResult(b"x\n", None)}
    assert list(statistics(Plan(files), PLAIN)) == ["a.cc   | 3 ++-", "gone.h | 1 -"]


def test_json_places_edits_by_character():
    before = "\ufeff// é\né old(\n1);".encode()
    start = before.index(b"old")
    plan = Plan({"a.cc": FileResult(before, b"")}, [PlannedEdit("a.cc", start, len(before) - 1, "r", b"new")])
    assert json.loads(machine.as_json(list(placed_edits(plan)), [], []))["edits"] == [
        {
            "path": "a.cc",
            "line": 2,
            "column": 3,
            "end_line": 3,
            "end_column": 3,
            "rule": "r",
            "before": "old(\n1)",
            "after": "new",
            "waits": False,
        }
    ]


def test_an_annotation_stays_one_command():
    finding = Finding("a,b:c%.cc", 1, 2, "x::y", "clash", "100%\n::error::no")
    assert list(machine.as_github([finding], "sub/")) == [
        "::warning file=sub/a%2Cb%3Ac%25.cc,line=1,col=2,title=kpsmigrate (x%3A%3Ay/clash)"
        "::sub/a,b:c%25.cc:1:2: 100%25%0A::error::no"
    ]
