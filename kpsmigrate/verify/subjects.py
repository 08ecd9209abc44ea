"""What there is to compare: the command line's choice, else the configuration's, else the rule files'."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import RuleFile
from kpsmigrate.workspace.bundled_data import is_bundled_suite
from kpsmigrate.workspace.project import Project


class Subjects(NamedTuple):
    suites: list[Path]
    database: Path | None
    is_chosen: bool  # by the user. A rule file is data, so the suites that it names are not trusted
    base_database: Path | None = None  # for the old side, where its commands are not today's

    def with_base(self, database: Path | None) -> "Subjects":
        if database and not self.database:
            raise UserError("--base-compile-commands has the old side only. Pass --compile-commands too.")
        return self._replace(base_database=database)

    @property
    def is_empty(self) -> bool:
        return not (self.suites or self.database)

    @property
    def is_only_bundled(self) -> bool:
        """Then the project's own files play no part."""
        return not self.is_chosen and bool(self.suites) and all(map(is_bundled_suite, self.suites))


def choose_subjects(
    project: Project, rule_files: Sequence[RuleFile], suites: Sequence[Path], database: Path | None
) -> Subjects:
    if suites or database:
        return Subjects(list(dict.fromkeys(suites)), database, True)
    if project.suite or project.compile_commands:
        return Subjects([project.suite] if project.suite else [], project.compile_commands, True)
    return Subjects(list(dict.fromkeys(file.suite for file in rule_files if file.suite)), None, False)
