"""Template files that are not Python: Jinja, and those of CMake and Autoconf."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kpsmigrate.core.outcomes import Outcome
from kpsmigrate.engine.embedded.layers import file_layer
from kpsmigrate.engine.embedded.text import Embedded, Run, Verbatim, apply_layer
from kpsmigrate.engine.embedded.units import Unit, scan_units

if TYPE_CHECKING:
    from kpsmigrate.engine.scanning import Scanner


def scan_template(path: str, scanner: Scanner) -> list[Outcome]:
    text = scanner.context.tree.read(path).decode("latin-1")
    layer = file_layer(path, text)
    runs = apply_layer([Run(text, 0, len(text), Verbatim(path, layer))], layer)
    return scan_units([Unit(Embedded(runs), fragment=True)], scanner)
