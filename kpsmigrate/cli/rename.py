"""`kpsmigrate rename`."""

from pathlib import Path

from kpsmigrate.cli.one_rule import one_rule_command


def _full_names(old: str, new: str, root: Path, is_only_printed: bool) -> tuple[str, str]:
    scope = old.removeprefix("::").rpartition("::")[0]
    return old, f"{scope}::{new}" if scope and "::" not in new else new


rename = one_rule_command(
    "rename",
    "name",
    _full_names,
    "Rename a C++ name in the whole root. A NEW with no :: stays in OLD's scope.",
)
