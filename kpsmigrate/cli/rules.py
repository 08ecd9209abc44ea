"""`kpsmigrate rules`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from kpsmigrate.cli.options import Root, Rules, Select, complete_rules

if TYPE_CHECKING:
    from kpsmigrate.kinds.loading import RuleFile

Names = Annotated[
    list[str] | None,
    Argument(metavar="[PACK|FILE]...", help="What to explain or test.", autocompletion=complete_rules),
]


def rules(
    names: Names = None,
    test: Annotated[
        bool, Option("--test", help="Run the examples. Default: the project's rules, else all packs.")
    ] = False,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema of rule files.")] = False,
    more_names: Rules = None,
    select: Select = None,
    root: Root = None,
) -> None:
    """List the packs, explain one, or test a rule file's examples."""
    from kpsmigrate.cli.terminal import painter, show
    from kpsmigrate.kinds.loading import load_rules, pack_names, select_rules
    from kpsmigrate.migration import choose_rules
    from kpsmigrate.reports.rules import explanation, pack_lines
    from kpsmigrate.workspace.config import open_project

    named = [*(names or ()), *(more_names or ())]
    if schema:
        from importlib.resources import files

        sys.stdout.write(files("kpsmigrate").joinpath("rules.schema.json").read_text())
    elif test:
        _test(select_rules(choose_rules(open_project(root), named) or load_rules(pack_names()), select or ()))
    elif named:
        for file in select_rules(load_rules(named), select or ()):
            show(explanation(file, painter(sys.stdout)))
    else:
        show(pack_lines({name: load_rules([name]) for name in pack_names()}, painter(sys.stdout)))


def _test(files: Sequence["RuleFile"]) -> None:
    from kpsmigrate.cli.terminal import painter, say, show
    from kpsmigrate.engine.examples import try_examples
    from kpsmigrate.reports.rules import failure_lines
    from kpsmigrate.reports.text import count

    trials = [(file, trial) for file in files for trial in try_examples(file)]
    failures = [(file, trial) for file, trial in trials if not trial.passed]
    for file, trial in failures:
        show(failure_lines(file, trial, painter(sys.stdout)))
    if untested := [rule.id for file in files for rule in file.rules if not rule.examples]:
        say(f"no [[rule.example]] tests {', '.join(untested)}.", "note")
    say(f"{count(len(trials) - len(failures), 'example')} passed, {len(failures)} failed.")
    raise Exit(1 if failures else 0)
