"""Template files that are not Python: Jinja, and those of CMake and Autoconf."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.changes import Outcome
from kpsmigrate.python.embedded import Embedded, Run, Verbatim, apply_layer
from kpsmigrate.python.layers import file_layer
from kpsmigrate.python.units import Unit, scan_units

if TYPE_CHECKING:
    from kpsmigrate.planning.scanning import Scanner


def scan_template(path: str, scanner: Scanner) -> list[Outcome]:
    text = scanner.context.tree.read(path).decode("latin-1")
    layer = file_layer(path, text)
    runs = apply_layer([Run(text, 0, len(text), Verbatim(path, layer))], layer)
    return scan_units([Unit(Embedded(runs), fragment=True)], scanner)
