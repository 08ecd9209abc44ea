"""What `rename` and `mv` share: each is `apply` with one rule, which its arguments make."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kpsmigrate.cli.apply import Planning, apply_migration
from kpsmigrate.cli.diff import show_plan
from kpsmigrate.cli.options import Format, Interactive, Jobs, NoFormat, NoVerify, OutputFormat, Partial, Root
from kpsmigrate.cli.verify import Architectures, CompileCommands, Gpu, Proving, Strict, Suites
from kpsmigrate.core.errors import UserError
from kpsmigrate.core.tables import as_toml
from kpsmigrate.verify.options import GpuUse, read_options

# Gives `from` and `to` for OLD and NEW in a root. The flag says that the rule is only to be printed.
Reader = Callable[[str, str, Path, bool], tuple[str, str]]


def one_rule_command(name: str, kind: str, read: Reader, description: str) -> Callable[..., None]:
    def command(
        old: Annotated[str, Argument(metavar="OLD", show_default=False)],
        new: Annotated[str, Argument(metavar="NEW", show_default=False)],
        previews: Annotated[bool, Option("--diff", help="Preview the change, and write nothing.")] = False,
        prints: Annotated[bool, Option("--rule", help="Print the rule, and write nothing.")] = False,
        root: Root = None,
        partial: Partial = False,
        interactive: Interactive = False,
        no_format: NoFormat = False,
        no_verify: NoVerify = False,
        suites: Suites = None,
        compile_commands: CompileCommands = None,
        gpu: Gpu = GpuUse.AUTO,
        architectures: Architectures = None,
        strict: Strict = False,
        output: OutputFormat = Format.TEXT,
        jobs: Jobs = 0,
    ) -> None:
        from kpsmigrate.cli.opening import open_for_command
        from kpsmigrate.cli.running import make_plan, summarise
        from kpsmigrate.cli.terminal import show_bytes
        from kpsmigrate.kinds.loading import parse_rules
        from kpsmigrate.workspace.config import locate_root

        if previews and prints:
            raise UserError("--diff and --rule both print. Pass one of them.")
        verification = read_options(architectures or (), gpu, strict, jobs)
        root = locate_root(root)
        text = _rule_text(kind, *read(old, new, root, prints))
        opening = functools.partial(
            open_for_command, parse_rules(text, name), [str(root)], root, (), None, jobs
        )

        if prints:
            show_bytes(text.encode())
        elif previews:
            migration = opening()
            plan = make_plan(migration, not no_format and output is Format.TEXT, jobs, partial)
            show_plan(plan, migration, output)
            summarise(plan)
        else:
            proving = None if no_verify else Proving(suites or [], compile_commands, verification)
            apply_migration(
                root, opening, proving, Planning(not no_format, jobs, partial, interactive), output
            )

    command.__name__, command.__doc__ = name, description
    return command


def _rule_text(kind: str, old: str, new: str) -> str:
    for text in (old, new):
        if text.encode(errors="replace").decode() != text:
            raise UserError(f"{text!a} is not UTF-8, so no rule can hold it. Change that one by hand.")
    return f'[[rule]]\nkind = "{kind}"\nfrom = {as_toml(old)}\nto = {as_toml(new)}\n'
