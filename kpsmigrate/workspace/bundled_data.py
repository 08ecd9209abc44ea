"""Where the bundled packs and the bundled suites are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries both folders inside the package; a checkout has them at its top level.
_HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

PACKS = _HOME / "rules"
SUITE = _HOME / "kernels" / "suite.toml"


def is_bundled_suite(manifest: Path) -> bool:
    """For a real path."""
    return manifest.name == SUITE.name and SUITE.parent.resolve() in manifest.parents[:2]
