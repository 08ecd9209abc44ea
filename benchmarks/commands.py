"""Seconds for each command and kind of rule: python benchmarks/commands.py [--eigen DIR]"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import measure, print_row
from trees import RULES, write_project

COMMANDS = (("diff",), ("apply", "--no-verify"), ("check",))
VERIFY = ("verify", "--compile-commands", "compile_commands.json", "--gpu", "off")
VERIFIED = ("name", "file")  # its time hardly depends on the kind
EIGEN_RULES = {
    "name": 'kind = "name"\nfrom = "Eigen::internal"\nto = "Eigen::detail"',
    "variable": 'kind = "variable"\nfrom = "other"\nto = "that"',
    "include": 'kind = "include"\nfrom = "Eigen/src/Core/util/"\nto = "Eigen/src/util/"',
    "pattern": 'kind = "pattern"\nfrom = "$X.rows() == $X.cols()"\nto = "is_square($X)"',
}
# Each word in a block that leaves its parent has to be looked up.
EIGEN_MOVE = {"name": 'kind = "name"\nfrom = "Eigen::internal"\nto = "eig::detail"'}


MORE_RULES = {
    "file": 'kind = "file"\nfrom = "legacy/math.h"\nto = "old/math.h"',
    "word": 'kind = "word"\nfrom = "Limits"\nto = "Bounds"',
}
ONE_LINE_CHANGES = {
    "`rename` of a method": ("rename", "Context::size", "length", "--no-verify"),
    "`rename` of a class into a namespace": ("rename", "Context", "core::Context", "--no-verify"),
    "`mv` of a header": ("mv", "legacy/math.h", "old/math.h", "--no-verify"),
}


def time_other_commands(files: int, runs: int) -> list[float]:
    with TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        for tree in (old, new):
            write_project(tree, files)
        for path in new.glob("src/*/*.cc"):
            path.write_text(
                path.read_text().replace(".size() == 0", ".empty()").replace("math::", "core::math::")
            )
        commands = [*ONE_LINE_CHANGES.values(), ("learn", "--trees", str(old), str(new))]
        return [measure(old, "", *command, runs=runs).seconds for command in commands]


def time_tree(label: str, tree: Path, rules: dict[str, str], runs: int, can_verify: bool) -> None:
    for kind, rule in rules.items():
        commands = [*COMMANDS, *([VERIFY] if can_verify and kind in VERIFIED else [])]
        seconds = [measure(tree, f"[[rule]]\n{rule}", *command, runs=runs).seconds for command in commands]
        print_row(label, f"`{kind}`", *seconds, *[""] * (4 - len(seconds)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eigen", type=Path, help="the folder that holds Eigen/")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print_row("Tree", "Kind", "`diff`", "`apply`", "`check`", "`verify`")
    print_row(*["---"] * 6)
    for files in (5, 200):
        with TemporaryDirectory() as folder:
            write_project(Path(folder), files)
            time_tree(f"{files} files", Path(folder), RULES | MORE_RULES, options.runs, can_verify=True)
    if options.eigen:
        for label, rules in ("Eigen", EIGEN_RULES), ("Eigen, `internal` moved out", EIGEN_MOVE):
            time_tree(label, options.eigen.resolve(), rules, options.runs, can_verify=False)
    print()
    print_row("Tree", *ONE_LINE_CHANGES, "`learn --trees`")
    print_row(*["---"] * 5)
    for files in (5, 200):
        print_row(f"{files} files", *time_other_commands(files, options.runs))


if __name__ == "__main__":
    main()
