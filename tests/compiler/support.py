"""g++ as the judge of whether a migration kept a program's meaning."""

import re
import subprocess

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.harness import write_files

CONFIGURATIONS = ("-DARM", "-UARM")
_ERROR = re.compile(r"^(lib\.h|main\.cc):(\d+):\d+: (?:error|note: in expansion of macro)", re.MULTILINE)


def _compile(folder, files, *flags):
    write_files(folder, {path: text.encode() for path, text in files.items()})
    command = ["g++", "-std=c++17", "-w", "-fno-diagnostics-show-caret", *flags, "main.cc"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def without_errors(folder, files):
    """The program less its lines that do not compile. None if a line that opens a block would go."""
    while True:
        errors = "".join(_compile(folder, files, "-fsyntax-only", flag).stderr for flag in CONFIGURATIONS)
        if not errors:
            return files
        wrong = {(path, int(number)) for path, number in _ERROR.findall(errors)}
        lines = {path: text.split("\n") for path, text in files.items()}
        dropped = [lines[path][number - 1] for path, number in wrong]
        if not dropped or any(line.count("{") != line.count("}") for line in dropped):
            return None
        files = {
            path: "\n".join(line for number, line in enumerate(each, 1) if (path, number) not in wrong)
            for path, each in lines.items()
        }


def machine_code(folder, files, *flags):
    """In each configuration, or g++'s errors."""
    runs = [_compile(folder, files, "-S", "-O1", "-o", "-", flag, *flags) for flag in CONFIGURATIONS]
    return [run.stderr or re.sub(r"\.L\w+", ".L", run.stdout) for run in runs]


def migrated(folder, files, rules, may_unblock=False):
    """`may_unblock` says that one rule may clear the way for another that was held back."""
    tree = SourceTree(Project(folder), []).with_contents(
        {path: text.encode() for path, text in files.items()}
    )
    plan = plan_migration(tree, [parse_rules(rules)])
    results = {path: result.after for path, result in plan.files.items()}
    if not (may_unblock and plan.findings):
        assert not plan_migration(tree.with_contents(results), [parse_rules(rules)]).files
    return files | {path: data.decode() for path, data in results.items()}, plan.findings
