import pytest

from tests.harness import write_files
from tests.learn.support import rules_in

CORE = {
    "core/a.h": "#pragma once\nnamespace core { struct A {}; struct Gpu {}; }\n",
    "core/b.h": "#pragma once\nnamespace core::io { void Read(); }\n",
}


@pytest.fixture
def shims(cli, tmp_path):
    def run(files, *paths):
        write_files(tmp_path, CORE | files)
        return cli("learn", "--shims", "--root", tmp_path, *paths)

    return run


def test_headers_and_aliases_are_proposed_by_use_and_retire_them(shims, cli, tmp_path):
    user = '#include "old/a.h"\n#include "old/b.h"\nnamespace old { void F(A, A, A) { io::Read(); } }\n'
    run = shims(
        {
            "old/a.h": '#pragma once\n#include "core/a.h"\nnamespace old { using core::A; }\n',
            "old/b.h": '#pragma once\n#include "core/b.h"\nnamespace old { namespace io = core::io; }\n',
            "main.cc": user,
        }
    )
    rules = ["name: old::A -> core::A", "include: old/ -> core/", "name: old::io -> core::io"]
    assert rules_in(run.out) == sorted(f"{rule} retire=True" for rule in rules)
    assert [line for line in run.out.splitlines() if line.startswith("from")] == [
        f'from = "{rule.split()[1]}"' for rule in rules
    ]
    (tmp_path / "rules.toml").write_text(run.out)
    assert cli("apply", "--root", tmp_path, "--rules", tmp_path / "rules.toml").status == 0
    assert not list(tmp_path.glob("old/*.h"))
    assert "F(core::A, core::A, core::A) { core::io::Read(); }" in (tmp_path / "main.cc").read_text()


def test_a_chain_leads_to_its_end(shims):
    run = shims(
        {
            "mid/m.h": '#include "core/a.h"\nnamespace mid { using core::A; }\n',
            "old/o.h": '#include "mid/m.h"\nnamespace old { using mid::A; }\n',
        }
    )
    assert {rule.split(" -> ")[1] for rule in rules_in(run.out)} == {
        "core/a.h retire=True",
        "core::A retire=True",
    }


def test_another_name_counts_among_the_shims_of_one_move(shims):
    run = shims({"old/x.h": '#include "core/a.h"\nint f;namespace old{using A=core::A;using G=core::Gpu;}\n'})
    assert rules_in(run.out) == [
        "name: old::A -> core::A retire=True",
        "name: old::G -> core::Gpu retire=True",
    ]


def test_path_limits_the_shims(shims):
    files = {
        f"{name}/x.h": f'#include "core/a.h"\nnamespace {name} {{ using core::A; void F(); }}\n'
        for name in "pq"
    }
    assert rules_in(shims(files, "q").out) == ["name: q::A -> core::A retire=True"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"all.h": '#include "core/a.h"\n#include "core/b.h"\n'}, id="umbrella"),
        pytest.param({"x.h": '#ifdef GPU\n#include "core/a.h"\n#endif\n'}, id="conditional-include"),
        pytest.param(
            {"x.h": '#include "core/a.h"\nnamespace x {\n#if G\nusing core::A;\n#endif\n}\n'},
            id="conditional-alias",
        ),
        pytest.param({"x.h": '#include "core/a.h"\nnamespace x { using Input = core::A; }\n'}, id="purpose"),
        pytest.param({"x.h": "#include <string>\nnamespace x { using std::string; }\n"}, id="outside"),
        pytest.param(
            {"x.h": '#include "core/b.h"\nnamespace x { namespace i = core::io; void F() { i::Read(); } }\n'},
            id="abbreviation",
        ),
        pytest.param({"x.h": '#include "core/a.h"\nstruct X { using A = core::A; };\n'}, id="member"),
        pytest.param({"x.cc": '#include "core/a.h"\nnamespace x { using core::A; }\n'}, id="no-header"),
        pytest.param({"x.h": '#include "y.h"\n', "y.h": '#include "x.h"\n'}, id="circle"),
    ],
)
def test_what_is_no_shim(shims, files):
    run = shims(files)
    assert (run.status, run.out) == (1, "")
    assert "Found no rule" in run.err
