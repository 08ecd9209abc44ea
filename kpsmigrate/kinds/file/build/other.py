"""Reading any other build file or script as words. Only a word that surely is a file's path follows."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kpsmigrate.kinds.file.build.entries import ROOT, Role, Script, Value
from kpsmigrate.kinds.file.paths import name_of
from kpsmigrate.workspace.config import CONFIG_NAME

_REFERENCE = r"\$\{[^{}\s]*\}|\$\([^()\s]*\)|\$+\w+|@\w+@|%\w+%|\}\}"
_VARIABLE = re.compile(_REFERENCE)
# Comments, web addresses and include lines are passed over.
_WORD = re.compile(
    rf"(?<!\S)#.*|\w+://\S*|#\s*(?:include|import)\s*\S*|((?:{_REFERENCE}|[\w./\\+\x80-\xff-])+)"
)


class OtherScript(Script):
    is_list = False

    def read(self) -> None:
        role = Role.FOLDER if name_of(self.path) == CONFIG_NAME else Role.PATH
        for word in (word for word in _WORD.finditer(self.text) if word[1]):
            entry = self.entry(word.start(), word.start() + len(word[1].rstrip("\\")), _VARIABLE)
            entry = entry.with_slashes()
            if entry.tail.startswith("//") and not entry.head:  # as in GN
                entry = replace(entry, start=entry.start + 2, head=(f"{ROOT}/",), tail=entry.tail[2:])
            self.entries.append(replace(entry, role=role) if entry.role is Role.PATH else entry)

    def bases(self, scope: str) -> Sequence[Value]:
        return [self.own_folder, self.build.folder_value("")]
