"""What generators and templates would have their output use. That output is not in the root."""

import re
from functools import cached_property, reduce
from operator import or_

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.headers.reliance import Offer, Use
from kpsmigrate.cpp.preprocess.visibility import FileSet
from kpsmigrate.editing.header_mentions import INCLUDE_IN_STRING, build_files
from kpsmigrate.workspace.disk import FileQuery
from kpsmigrate.workspace.tree import is_header
from kpsmigrate.workspace.words import WordFinder

GENERATED_INCLUDES = FileQuery(
    lambda data: INCLUDE_IN_STRING.findall(data.decode("latin-1")) if b"#include" in data else [],
    "generated includes",
)


class GeneratedCode:
    def __init__(self, code: Codebase) -> None:
        self._code = code

    def first_use(self, offer: Offer, header: str) -> Use | None:
        """In a generator whose output reads a header, and nothing else that brings the offered one."""
        code, bit = self._code, self._code.visibility.bit
        if not is_header(header):
            return None
        readers = [
            path
            for path, (maybe, surely) in self._read.items()
            if maybe & bit(header) and not surely & bit(offer.path)
        ]
        scopes = {each.scope[-1] if each.scope else "" for each in offer.statements}
        find = WordFinder([*offer.declared, *offer.macros] if readers else ()).whole_words
        for path in readers:
            data = code.tree.read(path)
            for offset, word in find(data):
                qualifier = re.search(rb"(\w*)::\Z", data[max(0, offset - 80) : offset])
                if word in offer.macros or (qualifier[1].decode() if qualifier else "") in scopes:
                    return Use(path, offset, word)
        return None

    @cached_property
    def _read(self) -> dict[str, tuple[FileSet, FileSet]]:
        """For each generator, what its output may read and what it surely reads."""
        code = self._code
        closure, read = code.visibility.closure, {}
        for path, names in code.tree.gather(GENERATED_INCLUDES, build_files(code.tree)).items():
            files = list(filter(None, (code.includes.resolve("", name, True) for name in names)))
            read[path] = (
                reduce(or_, map(closure, files), 0),
                reduce(or_, (closure(f, True) for f in files), 0),
            )
        return read
