"""Code that no longer compiled before the change."""

import pytest

from tests.verify.support import manifest, needs, needs_nvrtc

pytestmark = needs("g++")

BASE = ("--base", "HEAD")
LIBRARIES = {
    "v1/lib.h": "inline int Size(int x) { return x + 1; }\n",
    "v2/lib.h": "inline int Count(int x) { return x + 1; }\ninline int Rank(int x) { return x; }\n",
}


def port(workspace, name):
    source = f'#warning "loud"\n#include <lib.h>\nint Use(int x) {{ return «Size→{name}»(x); }}\n'
    workspace.commit_marked(LIBRARIES | {"a.cc": source})
    old = workspace.describe_build("a.cc", flags="-O2 -I../v1", folder="old")[1]
    return workspace.describe_build("a.cc", flags="-O2 -I../v2"), ("--base-compile-commands", old)


@pytest.mark.parametrize(
    ("name", "status", "verdict", "shown"),
    [("Count", 0, "repaired", "Size"), ("Cuont", 3, "unproven", "Cuont")],
)
def test_a_right_port_and_a_typo_differ(workspace, name, status, verdict, shown):
    database, _ = port(workspace, name)
    outcome = workspace.verify(*BASE, *database)
    assert (outcome.status, outcome.verdicts) == (status, {"a.cc": verdict})
    lead, error, *_ = outcome["a.cc"]["reason"].splitlines()
    assert ("not compared" in lead) == (verdict == "repaired")
    assert error.startswith(f"a.cc:3:25: error: '{shown}'")
    assert "loud" not in outcome["a.cc"]["reason"]


@pytest.mark.parametrize(
    ("name", "verdict"), [("Count", "identical"), ("Rank", "unproven"), ("Cuont", "broken")]
)
def test_a_second_database_compiles_the_old_side(workspace, name, verdict):
    database, old = port(workspace, name)
    assert workspace.verify(*BASE, *database, *old).verdicts == {"a.cc": verdict}


def test_an_old_compiler_that_fails_repairs_nothing(workspace):
    database, _ = port(workspace, "Count")
    old = workspace.describe_build("a.cc", flags="-I../v1 -fno-such-option", folder="old")[1]
    assert workspace.verify(*BASE, *database, "--base-compile-commands", old).verdicts == {"a.cc": "unproven"}


def test_a_second_database_needs_a_first_of_the_same_tree(workspace):
    database, old = port(workspace, "Count")
    workspace.describe_build("elsewhere.cc", folder="old")
    for arguments, complaint in ((*database, *old), "no source in common"), (old, "--compile-commands too"):
        run = workspace.cli("verify", *BASE, *arguments)
        assert (run.status, complaint in run.err) == (2, True), run.err


@needs_nvrtc
def test_a_suites_kernel_can_be_repaired(workspace):
    source = "__global__ void K(float* x) { *x = «gone→1»; }\n"
    workspace.commit_marked({"k.cu": source, "suite.toml": manifest(("k", "k.cu", "K"))})
    outcome = workspace.verify_suite()
    assert (outcome.status, outcome.verdicts) == (0, {"k": "repaired"})


def test_strict_accepts_nothing_that_was_not_compared(workspace):
    database, _ = port(workspace, "Count")
    assert workspace.verify(*BASE, *database, "--strict").verdicts == {"a.cc": "unproven"}
