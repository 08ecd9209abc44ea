"""The stored record of the sites that earlier runs wrote and that their rules would match again."""

import os
from collections.abc import Iterable

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.base import Rule
from kpsmigrate.workspace.project import STATE_FOLDER
from kpsmigrate.workspace.tree import SourceTree

STATE_FILE = f"{STATE_FOLDER}/applied.json"
_VERSION = 1
_LATEST = "latest"

# By rule, file and the file's digest before each run, so that a file put back by git is migrated afresh.
_Record = dict[str, dict[str, dict[str, set[str]]]]


class Echoes:
    def __init__(self, tree: SourceTree) -> None:
        self._tree = tree
        stored = STATE_FILE in tree or os.path.isfile(tree.location(STATE_FILE))
        self._record = _decode(tree.read(STATE_FILE)) if stored else {}

    def __bool__(self) -> bool:
        return bool(self._record)

    def of(self, rule: Rule, path: str) -> set[str]:
        versions = self._record.get(_identity(rule), {}).get(path)
        return (
            versions.get(digest(self._tree.read(path)), versions.get(_LATEST, set())) if versions else set()
        )

    def add(self, rule: Rule, path: str, sites: Iterable[str]) -> None:
        known = self.of(rule, path)
        versions = self._record.setdefault(_identity(rule), {}).setdefault(path, {})
        versions |= {digest(self._tree.read(path)): known, _LATEST: known.union(sites)}

    def encode(self) -> bytes:
        import json

        return json.dumps(
            {"version": _VERSION, "rules": self._record}, default=sorted, sort_keys=True
        ).encode()


def digest(data: bytes) -> str:
    from hashlib import blake2b

    return blake2b(data, digest_size=8).hexdigest()


def _identity(rule: Rule) -> str:
    """What a rule matches, so that the record outlasts other edits to the rule file."""
    return f"{rule.kind} {''.join(rule.table.text('from').split())}"


def _decode(data: bytes) -> _Record:
    import json

    try:
        stored = json.loads(data)
        if stored["version"] == _VERSION:
            return {
                rule: {
                    path: {key: set(sites) for key, sites in versions.items()}
                    for path, versions in files.items()
                }
                for rule, files in stored["rules"].items()
            }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise UserError(
        f"{STATE_FILE}: is damaged, unreadable or from a newer release. It records which sites must not be "
        "migrated twice. Restore it, or delete it and do not repeat those rules."
    )
