"""What build tools put in a compile database besides plain compiles."""

import subprocess

import pytest

from tests.verify.support import needs

pytestmark = needs("g++")

BASE = ("--base", "HEAD")
RENAME = {"a.cc": "int «Sum→Add»(int a) { return a + 1; }\n"}
COMPILE = ("a.cc", "g++ -c a.cc -o a.o")
PRECOMPILED = {"pch/all.h": '#include "value.h"\n', "pch/value.h": "#define VALUE «1→2»\n"}


@pytest.mark.parametrize(
    "entry",
    [
        pytest.param(("a.cc", ""), id="phony"),
        pytest.param(("a.o", ": && g++ a.o -o app && :"), id="link"),
        pytest.param(("a.cc", "python3 generate.py a.cc"), id="generator"),
        pytest.param(("a.cc", "g++ -E -x c++ a.cc -fmodules-ts -fdeps-file=a.ddi -o a.i"), id="gcc's scan"),
        pytest.param(
            ("a.cc", "clang-scan-deps -- clang++ -c a.cc > a.tmp && mv a.tmp a.ddi"), id="clang's scan"
        ),
        pytest.param(("a.h", "g++ -c a.cc -o a.o"), id="header with its user's command"),
        pytest.param(("a.h", "g++ -xc++-header -fsyntax-only a.h"), id="header"),
        pytest.param(("b.cc", "g++ @gone.rsp -c b.cc"), id="unbuilt target"),
    ],
)
def test_other_entries_do_no_harm(workspace, entry):
    workspace.commit_marked(RENAME | {"a.h": '#include "a.cc"\n', "b.cc": "int b;\n"})
    outcome = workspace.verify(*BASE, *workspace.write_database([COMPILE, entry]))
    assert (outcome.status, outcome.verdicts) == (0, {"a.cc": "identical"})


@pytest.mark.parametrize("text", ['#include "a.cc"', "#include <somewhere.h>", "int Sum(int);"])
def test_a_missing_response_file_matters_where_the_change_may(workspace, text):
    workspace.commit_marked(RENAME | {"b.cc": text})
    outcome = workspace.verify(*BASE, *workspace.write_database([COMPILE, ("b.cc", "g++ @gone.rsp -c b.cc")]))
    assert (outcome.status, "gone.rsp" in str(outcome.report)) == (3, True)


@pytest.mark.parametrize(
    "flags", ["-fmodules-ts -fmodule-mapper=a.modmap -MD -fdeps-format=p1689r5 -x c++", "@a.o.modmap"]
)
@pytest.mark.parametrize(
    ("head", "verdict"),
    [("/*\nimport m;\n*/", "identical"), ("import m;", "unproven"), ("export module m;", "unproven")],
)
def test_only_the_text_makes_a_module(workspace, flags, head, verdict):
    outcome = workspace.verify_change({"a.cc": f"{head}\n{RENAME['a.cc']}"}, flags=f"-std=c++20 {flags}")
    assert (outcome.verdicts, "modules" in outcome["a.cc"]["reason"]) == (
        {"a.cc": verdict},
        verdict == "unproven",
    )


@pytest.mark.parametrize(
    ("compiler", "output", "flags", "inclusion", "is_listed"),
    [
        ("g++", "all.h.gch", "-Ipch", "#include <all.h>", False),
        ("g++", "all.h.gch", "-Ipch -fpch-preprocess -include all.h", "", False),
        ("g++", "all.h.gch", "-fpch-preprocess -include all.h", "", True),
        pytest.param("clang++", "x.pch", "-include-pch out/app.p/x.pch", "", True, marks=needs("clang++")),
        pytest.param("clang++", "x.pch", "-include-pch out/app.p/x.pch", "", False, marks=needs("clang++")),
    ],
)
def test_a_stale_precompiled_header_hides_nothing(workspace, compiler, output, flags, inclusion, is_listed):
    workspace.commit_marked(PRECOMPILED | {".gitignore": "out", "a.cc": f"{inclusion}\nint v = VALUE;\n"})
    (workspace.root / "out/app.p").mkdir(parents=True)
    precompile = f"{compiler} -gdwarf-4 -g1 -x c++-header -c pch/all.h -o out/app.p/{output}"
    subprocess.run(precompile.split(), check=True)
    entries = [
        ("a.cc", f"{compiler} -Iout/app.p {flags} -c a.cc"),
        *([("pch/all.h", precompile)] if is_listed else []),
    ]
    outcome = workspace.verify(*BASE, *workspace.write_database(entries))
    assert (outcome.verdicts, outcome.details) == ({"a.cc": "unproven"}, "differs from offset 0x0")


def test_a_forced_header_that_cannot_be_found_is_no_proof(workspace):
    workspace.commit_marked(RENAME | PRECOMPILED | {"b.cc": "int v = VALUE;\n"})
    database = workspace.write_database([COMPILE, ("b.cc", "g++ -include all.h -c b.cc")])
    assert workspace.verify(*BASE, *database).verdicts == {"a.cc": "identical", "b.cc": "unproven"}


def test_a_compile_that_we_cannot_run_is_not_passed_over(workspace):
    workspace.commit_marked(RENAME | PRECOMPILED | {"b.cc": '#include "pch/all.h"\nint v = VALUE;\n'})
    database = workspace.write_database([COMPILE, ("b.cc", "false -E env g++ -c b.cc")])
    assert workspace.verify(*BASE, *database).verdicts == {"a.cc": "identical", "b.cc": "unproven"}
