"""A source tree's root and its settings."""

from dataclasses import dataclass
from pathlib import Path

STATE_FOLDER = ".kpsmigrate"
HEADER_SUFFIXES = (
    *(".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh"),
    *(".inl", ".inc", ".ipp", ".tpp", ".tcc", ".txx"),
)
UNIT_SUFFIXES = (
    *(".c", ".cc", ".cpp", ".cxx", ".c++", ".cu", ".kps", ".xpu", ".hip"),
    *(".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".mpp"),  # modules
)
# What CMake's configure_file and Autoconf turn into sources.
TEMPLATE_SUFFIXES = tuple(
    source + ending for source in (*HEADER_SUFFIXES, *UNIT_SUFFIXES) for ending in (".in", ".cmake")
)


@dataclass(frozen=True)
class Project:
    root: Path
    rules: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # gitignore-style; excluded files are still read for context
    include_dirs: tuple[str, ...] = ()  # relative to the root, or absolute
    suffixes: tuple[str, ...] = ()  # besides the usual ones
    templates: tuple[str, ...] = ()  # gitignore-style
    clang_format: str | None = None
    suite: Path | None = None
    compile_commands: Path | None = None


PYTHON_SUFFIXES = (".py", ".pyi", ".pyw")
