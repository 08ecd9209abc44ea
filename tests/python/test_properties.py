"""Python itself is the judge: each program is run before and after its migration."""

import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.python.support import rule

SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def migrate(rules, path, text):
    tree = SourceTree(Project(Path("/nowhere")), []).with_contents({path: text.encode()})
    plan = plan_migration(tree, [parse_rules(rules)])
    return plan.files[path].after.decode() if plan.files else text, plan.findings


def run(text, modules):
    seen = []
    with patch.dict(sys.modules, modules):
        exec(text, {"see": seen.append})
    return seen


def package(names):
    """Modules that hold the given values under the given full names."""
    modules = {}
    for name, value in names.items():
        parts = name.split(".")
        for depth in range(1, len(parts)):
            path, child = ".".join(parts[:depth]), ".".join(parts[: depth + 1])
            owner = modules.setdefault(path, ModuleType(path))
            member = value if child == name else modules.setdefault(child, ModuleType(child))
            setattr(owner, parts[depth], member)
    return modules


LINES = [
    "old::twice(7 % 2);",
    'printf("old::twice \\n \\" {}");',
    "{ int a[] = {old::twice('\\'')}; }",
    "/* é \\ */ mod(1, old::twice(2));",
    "mod(x, '%');\n",
    "// old::twice\n",
]
SPELLINGS = [
    repr,
    ascii,
    lambda text: f"{text.encode()!r}.decode()",
    lambda text: f"r'''{text} '''",
    lambda text: "f" + repr(text.replace("{", "{{").replace("}", "}}")),
    lambda text: f"({text.replace('%', '%%')!r} % ())",
    lambda text: f"{text.replace('{', '{{').replace('}', '}}')!r}.format()",
    lambda text: "(" + " ".join(repr(word) for word in text.partition("::")) + ")",
]
CPP_RULES = rule("name", "old::twice", "fresh::twice") + rule("pattern", "mod($A, $B)", 'F{$B % $A, "\\n"}')


@SEEDED
@given(st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(SPELLINGS)), min_size=1, max_size=5))
def test_a_string_is_migrated_as_the_file_that_it_spells(parts):
    code = " + ".join(["'void f() {'", *(spell(line) for line, spell in parts), "'}'"])
    script = f"import cupy\ncupy.RawModule(code={code})\nsee(cupy.code)"
    cupy = ModuleType("cupy")
    cupy.RawModule = lambda code: setattr(cupy, "code", code)
    [before] = run(script, {"cupy": cupy})
    migrated, findings = migrate(CPP_RULES, "a.py", script)
    assert not findings
    assert run(migrated, {"cupy": cupy}) == [migrate(CPP_RULES, "a.cu", before)[0]]


STATEMENTS = st.sampled_from(
    """import lib|import lib.old|import lib.old as old|import lib.old as new|import lib as top|import top
    from lib import old|from lib import old, other|from lib import other as new|from lib import old as other
    from lib.old import f|from lib.old import f, g|from lib.old import g as h|from lib.other import f as h
    import lib.other|new = 5|h = 6|old = lib.other|alias = lib
    see(lib.old.f)|see(lib.old.g)|see(lib.other.f)|see(old.f)|see(old.g)|see(new.f)|see(other.f)|see(f)|see(g)
    see(h + 0)|see(new + 0)|see(top.old.f)|see(top.x)|see(alias.old.f)|see([old.f for new in (1,)])
    see((lambda h: f + h)(1))""".replace("\n    ", "|").split("|")
)
WORLD = {"lib.old.f": 1, "lib.old.g": 2, "lib.other.f": 3, "top.x": 4}
MOVES = [
    ("lib.old", "lib.new"),
    ("lib.old", "top.new"),
    ("lib.old", "new"),
    ("lib", "top.lib"),
    ("lib.old.f", "lib.old.h"),
    ("lib.old.f", "lib.new.h"),
    ("lib.old.f", "top.f"),
]


@settings(SEEDED, max_examples=100)
@given(st.sampled_from(MOVES), *2 * [st.lists(STATEMENTS, min_size=8, max_size=25)])
def test_a_program_sees_the_same_values_after_a_move(move, outer, inner):
    script = ""
    for line in [*(f"{line}\n" for line in outer), "def main():\n    pass\n", *(f"    {s}\n" for s in inner)]:
        with suppress(NameError, AttributeError, TypeError):
            run(script + line + "main()" * line.startswith(" "), package(WORLD))
            script += line
    script += "main()\n"
    old, new = move
    moved = {
        new + name[len(old) :] if f"{name}.".startswith(f"{old}.") else name: v for name, v in WORLD.items()
    }
    migrated, findings = migrate(rule("python-name", old, new), "app.py", script)
    if not findings:
        assert run(migrated, package(moved)) == run(script, package(WORLD)), script + "\n" + migrated
