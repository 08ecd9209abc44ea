"""Many files share a process, and each must come out as `clang-format --lines` gives it alone."""

import os
import random
import re

import pytest

from kpsmigrate.formatting import reflow
from kpsmigrate.formatting.formatter import Formatter
from kpsmigrate.workspace.project import Project
from tests.formatting.support import by_lines, clang_format, needs_clang_format, renaming
from tests.harness import write_files

pytestmark = needs_clang_format

STATEMENTS = [
    "Launch(@, first_argument, second_argument, @.stream(), grid_size);",
    "const float* data = @.template Allocate<float>(output, number_of_rows);",
    'Require(@ > 0, Failure("the size has to be positive, but it is %d here", @));',
    "int rows = @;  // how many there are\nint columns = 2;  // in each",
    "// The @ is read once and then kept for all of the remaining steps.\nStep();",
    "if (@ && another_condition_that_is_long && a_third_condition) return;",
    "if (@) {\n%s\n} else {\n%s\n}",
    "for (int index = 0; index < @.size() + some_margin; ++index) {\n%s\n}",
    "switch (kind) {\ncase 1:\n%s\nbreak;\ndefault:\n%s\n}",
    "Visit(@, [&](int value) {\n%s\n});",
    "\n#ifdef WIDE\n%s\n#else\n%s\n#endif\n",
    "Kernel<T><<<grid, block, 0, @.stream()>>>(input_pointer, output_pointer);",
]
DECLARATIONS = [
    "void Run(const Device& @, const Tensor& input, Tensor* output) {\n%s\n%s\n}\n",
    "struct Holder {\npublic:\nint Size() const { return @.size(); }\nvoid Go() {\n%s\n}\nint member_;\n};\n",
    "namespace inner {\nint Twice(int @) { return 2 * @; }\n}\n",
    "#define RUN(x) \\\ndo { Launch(@, x, another_argument); Finish(@); } while (0)\n",
    "static const int kTable[] = {@, 1000000, 2000000, 3000000, 4000000, 5000000};\n",
]
FILLER = {f"filler{number}.cc": "int x = old;\n" for number in range(10)}  # enough for a batch to pay


def program(rng):
    def fill(text, depth):
        return re.sub("%s", lambda _: fill(rng.choice(STATEMENTS[: 6 if depth else None]), depth + 1), text)

    text = "\n".join(fill(rng.choice(DECLARATIONS), 0) for _ in range(4))
    return re.sub("@", lambda _: rng.choice(["old", "own", "own"]), text) + "\nint last = old;\n"


@pytest.fixture
def alone(monkeypatch):
    """The files that got a process of their own."""
    seen, original = [], Formatter.format_file
    monkeypatch.setattr(Formatter, "format_file", lambda self, s: seen.append(s) or original(self, s))
    return seen


def assert_as_by_lines(root, files, new="a_much_longer_name"):
    plan = renaming(FILLER | files, new)
    results = reflow(plan, Project(root), 1).files
    for path in files:
        assert results[path].after.decode() == by_lines(root, path, plan.files[path]).decode(), path


@pytest.mark.parametrize(
    "style", ["Google", "LLVM", "Mozilla", "WebKit", "Microsoft", "LLVM, UseTab: Always"]
)
def test_generated_programs(tmp_path, alone, style):
    write_files(tmp_path, {".clang-format": f"{{BasedOnStyle: {style}}}"})
    rng = random.Random(style)
    files = {f"{n}.cu": clang_format(tmp_path, "a.cu", program(rng).encode()) for n in range(16)}
    assert_as_by_lines(tmp_path, files | {f"untidy{n}.cu": program(rng) for n in range(3)})
    assert len(alone) < 12


ARMS = "\n#ifdef WIDE\n%s\n#else\n%s\n#endif\n"
AROUND_ARMS = [
    f"Visit(@, [&](int value) {{\n%s{ARMS}%s\n}});",
    f"Module().def(@, [] {{\n%s\n}}).def(other_name, [](int value) {{{ARMS}}}, @);",
    f"Launch(@, first_argument, second_argument,{ARMS % ('@.wide(),', 'narrow_stream(@),')}grid, @);",
    f"\n#if ON\nStep();\n#else\nVisit([&] {{\n%s{ARMS}}}, @);\n#endif\n",
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_statements_that_hold_alternatives(tmp_path, alone, seed):
    rng = random.Random(seed)
    write_files(tmp_path, {".clang-format": f"{{BasedOnStyle: {['Google', 'LLVM', 'WebKit'][seed % 3]}}}"})

    def source():
        text = re.sub("%s", lambda _: rng.choice(STATEMENTS[:6]), rng.choice(AROUND_ARMS))
        text = re.sub("@", lambda _: rng.choice(["old", "own", "own", "own"]), text)
        return f"void f() {{\nStep();\n{text}\nStep();\n}}\n\nint last = old;\n".encode()

    files = {f"{n}.cc": clang_format(tmp_path, "a.cc", source()) for n in range(20)}
    assert_as_by_lines(tmp_path, files | {"untidy.cc": source()})
    assert len(alone) < 18


LINKS = [
    "#ifdef WIDE\nelse if (Is(@, kind)) {  // why\n%s\n}\n#endif\n",
    "#if A\nelse if (@) {\n%s\n%s\n}\n#if B\nelse if (other) {\n%s\n}\n#endif\n#endif\n",
    "else if (@.is_ready() && another_condition_that_is_long && a_third_one) {\n%s\n}\n",
    "#if A\nelse if (first) {\n%s\n}\n#else\nelse if (@) {\n%s\n}\n#endif\n",
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_chains_with_conditional_links(tmp_path, alone, seed):
    rng = random.Random(seed)
    write_files(tmp_path, {".clang-format": f"{{BasedOnStyle: {['Google', 'LLVM', 'WebKit'][seed % 3]}}}"})

    def source():
        text = "if (@) {\n%s\n}\n" + "".join(rng.choices(LINKS, [4, 2, 2, 1], k=2)) + "else {\n%s\n}"
        text = re.sub("%s", lambda _: rng.choice(STATEMENTS[:6]), text)
        text = re.sub("@", lambda _: rng.choice(["old", "own", "own", "own"]), text)
        return f"void f() {{\nStep();\n{text}\nStep();\n}}\n\nint last = old;\n".encode()

    files = {f"{n}.cc": clang_format(tmp_path, "a.cc", source()) for n in range(20)}
    assert_as_by_lines(tmp_path, files | {"untidy.cc": source()})
    assert len(alone) < 15


TRAPS = {
    "pointers-as-in-the-rest": "int *a;\nint *b;\nint *c;\nint *d;\n\nint y;\n\nint *e = f(old);\n",
    "pointers-in-a-minority": "int *a;\nint *b;\nint *c;\nint *d;\nint *f;\n\nint y;\n\nint* e = old;\n",
    "old-standard": "A<B<int> > x = old;\n",
    "old-standard-in-a-macro": "#define M A<B<int> > x = old\n",
    "standard-of-the-first-arm": "#if A\nint x;\n#else\nA<B<int>> x = old;\n#endif\n",
    "namespace-comment": "namespace n {\nint a;\nint b;\nEND_MACRO\n}  // namespace old\n",
    "gap-after-a-changed-block": "namespace n {\nstruct old {\n  int a;\n  int b;\n  int c;\n};\n\n}\n",
    "line-after-a-changed-block": "void old() {\n  a();\n  b();\n  c();\n}\n   int x;\n",
    "indentation-of-the-line-before": "void f() {\n      a();\n      b(old);\n      c();\n}\n",
    "switched-off": "// clang-format off\nint  a;\nint  b;\nint  x = old;\n// clang-format on\n",
    "sorted-using": "using b::x;\nusing old::y;\n",
    "arm-in-a-lambda": "int x = f([] {\n#if A\n  a();\n#else\n      g(old,   1);\n#endif\n});\n",
    "later-arm-beside-a-chain": (
        "void f() {\n  if (a) {\n    b();\n  }\n#if A\n  else {\n    b();\n    g(old);\n  }\n"
        "#if B\n  b();\n  if (b)\n#endif\n    b();\n#ifdef C\n  b();\n#else\n  g(old);\n#endif\n#endif\n}\n"
    ),
    "later-arm-after-split-braces": (
        "void f() {\n#if A\n#ifdef A\n  if (a) {\n    b();\n  } else {\n#endif\n    b();\n"
        "#ifdef A\n  }\n#endif\n#ifdef A\n  b();\n#else\n  g(old);\n#endif\n#endif\n  b();\n}\n"
    ),
    "unbalanced": "void f() {\n  g(old,   1);\n",
    "our-own-markers": "kpsmigrate_gap;\nkpsmigrate_gap;\nint  x = old;\n",
}


@pytest.mark.parametrize("trap", TRAPS)
def test_traps(tmp_path, trap):
    write_files(tmp_path, {".clang-format": "{BasedOnStyle: Google, DerivePointerAlignment: true}"})
    assert_as_by_lines(tmp_path, {"a.cc": TRAPS[trap]})


def test_a_style_that_aligns_across_statements(tmp_path):
    write_files(tmp_path, {".clang-format": "{BasedOnStyle: LLVM, AlignConsecutiveAssignments: true}"})
    assert_as_by_lines(tmp_path, {"a.cc": "int the_longest_name_of_them_all = 1;\nint old = 2;\n"})


def test_includes_that_are_in_order_need_no_process_of_their_own(tmp_path, alone):
    write_files(tmp_path, {".clang-format": "{BasedOnStyle: LLVM}"})
    text = '#include "zebra.h"\n#include "b.h"\n#include "old.h"\n\nint  untidy;\n\nint y;\n\nint  x = old;\n'
    files = dict.fromkeys(["one/zebra.cc", "two/zebra.cc", "other.cc"], text)
    assert_as_by_lines(tmp_path, files | {"only.h": '#include "old.h"\n\n'}, "new")
    assert sorted(source.location.rpartition("/")[2] for source in alone) == ["only.h", "other.cc"]


@pytest.mark.parametrize(
    "text",
    [
        "// Licence.\n#include <a>\n\nREGISTER(old,\n    b) { }\n",
        "int a;\n#include <a>\n\nREGISTER(old,\n    b) { }\n",
        "#if A\nint a;\n#else\nREGISTER(old,\n    b) { }\n#endif\n",
        (
            "void f()\n{\n    if (a) {\n#ifdef A\n        a();\n#endif // A\n"
            "        // The old one.\n        b();\n    }\n}\n"
        ),
        "#define M \\\n    namespace n { \\\n    int old; \\\n    }\n",
    ],
)
def test_what_stands_before_a_directive_matters(tmp_path, text):
    write_files(tmp_path, {".clang-format": "{BasedOnStyle: WebKit}"})
    assert_as_by_lines(tmp_path, {"a.cc": text})
