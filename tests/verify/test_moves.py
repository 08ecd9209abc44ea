"""Files that move are compared with their old selves."""

import pytest

from tests.kinds.file.support import rules_for
from tests.verify.support import manifest, needs, needs_nvrtc

HEADER = """
    #ifndef LIB_SCALE_H
    #define LIB_SCALE_H
    #include <cassert>
    #ifdef _WIN32
    inline int OnWindows() { return 1; }
    #endif
    inline int Unused() { return 7; }
    inline int Scale(int n) { assert(n); return 3 * n; }
    #endif
"""
UNIT = """
    #include <lib/scale.h>
    int Seed();
    namespace { int start = Seed(); }
    int Use(int n) { assert(n > 1); return Scale(n) + start; }
"""
FILES = {
    "include/lib/scale.h": HEADER,
    "include/forced.h": "",
    "src/use.cc": UNIT,
    "CMakeLists.txt": "include_directories(include)\nadd_library(use src/use.cc)\n",
}
MOVES = [
    {"include/lib/scale.h": "include/lib/deep/factor.h"},
    {"src/use.cc": "app/main/user.cc"},
    {"include/": "public/api/", "src/": "src/v2/"},
]
FLAGS = "-O2 -I../include -include ../include/forced.h"


@needs("g++")
@pytest.mark.parametrize("moves", MOVES)
def test_a_move_is_proved_before_and_after_it_is_made(workspace, moves):
    workspace.commit(FILES | {"move.toml": rules_for(moves), ".gitignore": "build"})
    database = workspace.describe_build("src/use.cc", flags=FLAGS)
    outcomes = [workspace.verify("--rules", "move.toml", *database)]
    assert workspace.cli("apply", "--rules", "move.toml", *database).status == 0
    outcomes.append(workspace.verify("--base", "HEAD", *database))
    [unit] = (path.relative_to(workspace.root).as_posix() for path in workspace.root.rglob("*.cc"))
    flags = FLAGS.replace("../include", f"../{moves.get('include/', 'include')}")
    outcomes.append(workspace.verify("--base", "HEAD", *workspace.describe_build(unit, flags=flags)))
    for outcome in outcomes:
        assert (outcome.status, outcome.verdicts, outcome.uncovered) == (0, {unit: "identical"}, [])


@needs("g++")
def test_an_edit_behind_a_move_is_not_proved(workspace):
    workspace.commit(FILES | {"move.toml": rules_for(MOVES[2]), ".gitignore": "build"})
    database = workspace.describe_build("src/use.cc", flags=FLAGS)
    workspace.cli("apply", "--rules", "move.toml")
    workspace.edit("public/api/lib/scale.h", "3 * n", "4 * n")
    assert workspace.verify("--base", "HEAD", *database).verdicts == {"src/v2/use.cc": "unproven"}


@needs("g++")
def test_a_move_that_strands_an_include_is_broken(workspace):
    workspace.commit(FILES | {"move.toml": rules_for(MOVES[0])})
    database = workspace.describe_build("src/use.cc", flags=FLAGS)
    outcome = workspace.verify("--rules", "move.toml", "--partial", "include", *database)
    assert outcome.verdicts == {"src/use.cc": "broken"}


@needs_nvrtc
def test_a_suite_follows_its_kernel(workspace):
    kernel = '#include "k.h"\n__global__ void Fill(int* p) { *p = kValue; }\n'
    suite = manifest(("fill", "ops/fill.cu", "Fill"))
    workspace.commit({"ops/fill.cu": kernel, "ops/k.h": "constexpr int kValue = 1;\n", "suite.toml": suite})
    options = "--suite", "suite.toml", "--arch", "90", "--gpu", "off"
    run = workspace.cli("mv", "ops/fill.cu", "new/set.cu", *options)
    assert (run.status, "identical" in run.err) == (0, True)
    assert workspace.verify_suite().verdicts == {"fill": "identical"}
