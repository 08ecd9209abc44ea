"""How the cost of `check` grows with its input: python benchmarks/scaling.py"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import measure, print_row
from trees import RULES, unit, write_project, write_tree

CPP_RULES = "".join(f"[[rule]]\n{rule}\n" for kind, rule in RULES.items() if not kind.startswith("python"))
IDLE_RULES = "".join(
    f'[[rule]]\nkind = "{kind}"\nfrom = "{shape.format(f"old{n}")}"\nto = "{shape.format(f"new{n}")}"\n'
    for n in range(50)
    for kind, shape in (
        ("name", "legacy::{}"),
        ("variable", "{}"),
        ("include", "{}/"),
        ("pattern", "$X.{}()"),
    )
)


def one_file(text: str) -> Callable[[Path], None]:
    return partial(write_tree, units={"unit.cc": text})


def on_one_line(text: str) -> str:
    include, _, code = text.partition("\n")
    return f"{include}\n{' '.join(re.sub('//.*', '', code).split())}\n"


def table(megabytes: int) -> str:
    return (
        unit(10) + "const int kTable[] = {\n" + "  1, 2, 3, 4, 5, 6, 7, 8,\n" * (40_000 * megabytes) + "};\n"
    )


def pattern_rules(count: int) -> str:
    return "".join(
        f'[[rule]]\nkind = "pattern"\nfrom = "Old{n}($A, $B)"\nto = "New{n}($B, $A)"\n' for n in range(count)
    )


def one_call_for_each_rule(count: int) -> str:
    return "".join(f"int Run{n}(int a, int b) {{ return Old{n}(a, b + 1); }}\n" for n in range(count))


def retiring_rules(count: int) -> str:
    rule = '[[rule]]\nkind = "name"\nfrom = "old::T{0}"\nto = "fresh::T{0}"\nretire = true\n'
    return "".join(map(rule.format, range(count)))


def one_shim_for_each_rule(count: int) -> Callable[[Path], None]:
    shim = "namespace fresh {{ struct T{0} {{}}; }}\nnamespace old {{ using T{0} = fresh::T{0}; }}\n"
    units = {f"unit{n}.cc": f'#include "shims.h"\nold::T{n} object{n};\n' for n in range(count)}
    return partial(write_tree, units=units | {"shims.h": "".join(map(shim.format, range(count)))})


def long_sum(matches: int) -> str:
    return "int Run(int a) {\n  return 0" + "\n    + Old0(a, 1)" * matches + ";\n}\n"


INPUTS = [
    ("100 files", partial(write_project, files=100), CPP_RULES),
    ("1,000 files", partial(write_project, files=1000), CPP_RULES),
    (
        "1,000 files, and 200 rules that match nothing",
        partial(write_project, files=1000),
        CPP_RULES + IDLE_RULES,
    ),
    ("A 10 MB table", one_file(table(10)), CPP_RULES),
    ("1 MB of functions to edit", one_file(unit(5300)), CPP_RULES),
    ("The same on one line", one_file(on_one_line(unit(6600))), CPP_RULES),
    ("10 MB of functions to edit", one_file(unit(53_000)), CPP_RULES),
    *(
        (
            f"{count:,} pattern rules that each match",
            one_file(one_call_for_each_rule(count)),
            pattern_rules(count),
        )
        for count in (250, 1000, 4000)
    ),
    *(
        (f"{count:,} name rules with `retire`", one_shim_for_each_rule(count), retiring_rules(count))
        for count in (250, 1000)
    ),
    *(
        (f"One expression with {count:,} pattern matches", one_file(long_sum(count)), pattern_rules(1))
        for count in (2000, 8000)
    ),
]


def main() -> None:
    print_row("Input", "Seconds", "MB")
    print_row(*["---"] * 3)
    for label, write, rules in INPUTS:
        with TemporaryDirectory() as folder:
            write(Path(folder))
            cost = measure(Path(folder), rules, "check", runs=1 if "10 MB" in label else 3)
            print_row(label, cost.seconds, round(cost.megabytes))


if __name__ == "__main__":
    main()
