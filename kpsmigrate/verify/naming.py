"""Turning mangled symbols and absolute paths into what people read."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from kpsmigrate.verify.code.graph import DEVICE
from kpsmigrate.verify.sides import shown_path
from kpsmigrate.verify.verdicts import Report, Result

_MODULE_ID = re.compile(r"_INTERNAL_\w+::|(?<=__fatbinwrap)\w+")  # hashes that nvcc adds by itself
_MANGLED = re.compile(r"_Z\w+", re.ASCII)


def readable(report: Report, root: Path) -> Report:
    entries = ([*result.differences, *result.renamings, *result.respellings] for result in report.results)
    demangle = _demangler(str(field) for listed in entries for entry in listed for field in entry)
    return Report(
        [_readable_result(result, root, demangle) for result in report.results],
        [gap._replace(path=shown_path(gap.path, root)) for gap in report.gaps],
        [_relative(note, root) for note in report.notes],
    )


def _readable_result(result: Result, root: Path, demangle: Callable[[str], str]) -> Result:
    def name(symbol: str) -> str:
        return _MODULE_ID.sub("", demangle(symbol.removeprefix(DEVICE)))

    def text(value: str) -> str:
        return _relative(demangle(value), root)

    # A kernel has the same name on the host and on the device.
    renamings = {(name(entry.before), name(entry.after)): entry for entry in result.renamings}
    differences = (e._replace(symbol=name(e.symbol), detail=text(e.detail)) for e in result.differences)
    return replace(
        result,
        path=shown_path(result.path, root),
        reason=_relative(result.reason, root),
        differences=list(differences),
        renamings=[
            e._replace(before=old, after=new) for (old, new), e in sorted(renamings.items()) if old != new
        ],
        respellings=[type(entry)(*map(text, entry)) for entry in result.respellings],
    )


def _relative(text: str, root: Path) -> str:
    return re.sub(rf"""(?<![^\s"']){re.escape(str(root))}/""", "", text)


def _demangler(texts: Iterable[str]) -> Callable[[str], str]:
    """Without binutils or LLVM the names stay mangled."""
    symbols = sorted({symbol for text in texts for symbol in _MANGLED.findall(text)})
    names: dict[str, str] = {}
    if symbols and (program := shutil.which("c++filt") or shutil.which("llvm-cxxfilt")):
        output = subprocess.run(
            [program, "-n"], input="\n".join(symbols), capture_output=True, text=True
        ).stdout
        names = dict(zip(symbols, output.splitlines(), strict=False))
    return lambda text: _MANGLED.sub(lambda match: names.get(match[0], match[0]), text)
