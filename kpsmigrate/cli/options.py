"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


def complete_rules(incomplete: str) -> list[str]:
    """Packs, rule files and the folders on the way to them."""
    from glob import escape, glob

    from kpsmigrate.kinds.loading import pack_names

    start = escape(incomplete)
    return [*pack_names(), *glob(f"{start}*.toml"), *glob(f"{start}*/"), *glob(f"{start}*/*.toml")]


Paths = Annotated[
    list[str] | None,
    Argument(metavar="[PATH]...", help="The files and folders that may change. Default: the current folder."),
]
Rules = Annotated[
    list[str] | None,
    Option(
        "--rules",
        "-r",
        metavar="PACK|FILE",
        help="A bundled pack or a rule file. Repeat it to run several in order.",
        autocompletion=complete_rules,
    ),
]
Select = Annotated[
    list[str] | None, Option("--select", metavar="ID", help="Run only the rule with this id. Repeatable.")
]
Since = Annotated[
    str | None,
    Option("--since", metavar="REF", help="Take only the files changed since the branch left this git ref."),
]
Root = Annotated[
    Path | None,
    Option("--root", metavar="DIR", help="The top of the tree. Default: by kpsmigrate.toml, else by git."),
]
Partial = Annotated[
    bool, Option("--partial", help="Take the sure sites of a change even if the tree would not build.")
]
Interactive = Annotated[bool, Option("--interactive", "-i", help="Accept or skip each change.")]
NoFormat = Annotated[bool, Option("--no-format", help="Do not run clang-format on the changed lines.")]
NoVerify = Annotated[bool, Option("--no-verify", help="Do not compare kernels before writing.")]
Jobs = Annotated[
    int,
    Option(
        "--jobs", "-j", metavar="N", min=0, help="Processes to use. Default: one a core.", show_default=False
    ),
]
OutputFormat = Annotated[Format, Option("--format", help="How to print the results.")]
# A command that never formats or verifies takes these too, so that one list of options serves all three.
IgnoredNoFormat = Annotated[bool, Option("--no-format", hidden=True)]
IgnoredNoVerify = Annotated[bool, Option("--no-verify", hidden=True)]
