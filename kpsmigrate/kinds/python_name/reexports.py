"""Which modules hand an imported name on to other files.

After `from lib import old` in api.py, another file may say `from api import old`. The search is textual and
errs towards yes, which only costs an `as`.
"""

import re
from collections.abc import Iterator

from kpsmigrate.python.modules import Modules

_FROM_IMPORT = re.compile(r"from[ \t]+([\w.]+)[ \t]+import\b[ \t]*(\((?:#.*|[^)])*+\)|(?:\\\r?\n|[^\n#;])*)")


class Reexports:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._givers: dict[str, set[str]] = {}

    def take(self, name: str, stem: str) -> bool:
        """Whether a file of the root may take `name` from a module whose name ends in `stem`."""
        if name not in self._givers:
            read, word = self._modules.tree.read, name.encode()
            holders = (path for path in self._modules.files if word in read(path))
            self._givers[name] = {giver for path in holders for giver in self._givers_in(path, name)}
        return stem in self._givers[name]

    def _givers_in(self, path: str, name: str) -> Iterator[str]:
        text = self._modules.tree.read(path).decode(errors="replace")
        imports = [(module, re.findall(r"\w+|\*", names)) for module, names in _FROM_IMPORT.findall(text)]
        named = [module for module, names in imports if name in names]
        starred = [module for module, names in imports if "*" in names]
        bare = starred and re.search(rf"{name}(?<![\w.]{name})\b", text)
        for module in named or (starred if bare else []):
            level = len(module) - len(module.lstrip("."))
            yield module.rpartition(".")[2] or "".join(self._modules.package_of(path)[-level:][:1])
        for owner in set(re.findall(rf"\b(\w++)\.{name}\b", text)) if f".{name}" in text else ():
            yield owner
            if f" as {owner}" in text:
                yield from re.findall(rf"\b(\w+) +as {owner}\b", text)
