"""Seconds for each command and kind of rule: python benchmarks/commands.py [--eigen DIR]"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import measure, print_row
from trees import RULES, write_project

COMMANDS = (("diff",), ("apply", "--no-verify"), ("check",))
VERIFY = ("verify", "--compile-commands", "compile_commands.json", "--gpu", "off")
EIGEN_RULES = {
    "name": 'kind = "name"\nfrom = "Eigen::internal"\nto = "Eigen::detail"',
    "variable": 'kind = "variable"\nfrom = "other"\nto = "that"',
    "include": 'kind = "include"\nfrom = "Eigen/src/Core/util/"\nto = "Eigen/src/util/"',
    "pattern": 'kind = "pattern"\nfrom = "$X.rows() == $X.cols()"\nto = "is_square($X)"',
}
# Each word in a block that leaves its parent has to be looked up.
EIGEN_MOVE = {"name": 'kind = "name"\nfrom = "Eigen::internal"\nto = "eig::detail"'}


def time_tree(label: str, tree: Path, rules: dict[str, str], runs: int, can_verify: bool) -> None:
    for kind, rule in rules.items():
        commands = [*COMMANDS, *([VERIFY] if can_verify and not kind.startswith("python") else [])]
        seconds = [measure(tree, f"[[rule]]\n{rule}", *command, runs=runs).seconds for command in commands]
        print_row(label, f"`{kind}`", *seconds, *[""] * (4 - len(seconds)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eigen", type=Path, help="the folder that holds Eigen/")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print_row("SourceTree", "Kind", "`diff`", "`apply`", "`check`", "`verify`")
    print_row(*["---"] * 6)
    for files in (5, 200):
        with TemporaryDirectory() as folder:
            write_project(Path(folder), files)
            time_tree(f"{files} files", Path(folder), RULES, options.runs, can_verify=True)
    if options.eigen:
        for label, rules in ("Eigen", EIGEN_RULES), ("Eigen, `internal` moved out", EIGEN_MOVE):
            time_tree(label, options.eigen.resolve(), rules, options.runs, can_verify=False)


if __name__ == "__main__":
    main()
