"""Which file a header's name means, and through which folder it is found.

A move needs more than the include graph gives: the folder, so that a line keeps its style, and the rivals,
so that a guess becomes a finding. The build files help, since they name the include folders.
"""

import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from kpsmigrate.cpp.headers.standard_library import standard_library
from kpsmigrate.editing.headers import Header
from kpsmigrate.kinds.file.moves import Layout
from kpsmigrate.kinds.file.paths import folder_before, folder_of, is_inside, joined, name_of
from kpsmigrate.kinds.include.moves import on_disk

IncludeFolders = Mapping[str, Collection[str]]  # each with the folders whose build files name it

_SYSTEM_FOLDERS = ("arpa/", "asm/", "bits/", "linux/", "mach/", "net/", "netinet/", "sys/")


class Found(NamedTuple):
    file: str
    folder: str | None  # the include folder, or None for a file that is found beside its includer
    is_sure: bool = True


class HeaderLookup:
    def __init__(
        self, layout: Layout, search_path: Sequence[str], include_folders: Callable[[], IncludeFolders]
    ) -> None:
        self._layout = layout
        self._search_path = search_path  # the root, then the configured folders
        self._include_folders = include_folders

    def find(self, includer: str, header: Header) -> list[Found]:
        """All files that the name may mean. None of several is sure."""
        name = posixpath.normpath(on_disk(header.with_slashes().name))
        beside = joined(folder_of(includer), name)
        if header.quoted and beside in self._layout.files:
            return [Found(beside, None)]
        found = self._candidates(name)
        if [each.file for each in found] == [includer]:  # it wraps a library's header of its own name
            return []
        if len(found) > 1:
            found = self._likeliest(includer, found)
        if len(found) > 1:
            return [each._replace(is_sure=False) for each in found]
        return [each for one in found for each in self._against_system(one, name, header.quoted)]

    def is_include_folder(self, folder: str | None) -> bool:
        return folder in self._search_path[1:] or folder in self._include_folders()

    def _candidates(self, name: str) -> list[Found]:
        if not name.startswith("../"):
            return [Found(file, folder_before(file, name)) for file in self._layout.ending_in(name)]
        folders = filter(self._layout.folders.__contains__, (*self._search_path, *self._include_folders()))
        reached = {joined(folder, name): folder for folder in folders}
        return [Found(file, folder) for file, folder in reached.items() if file in self._layout.files]

    def _likeliest(self, includer: str, found: list[Found]) -> list[Found]:
        def is_for_includer(folder: str | None) -> bool:
            owners = self._include_folders().get(folder or "", ())
            return folder in self._search_path[1:] or any(is_inside(includer, owner) for owner in owners)

        for is_likely in (is_for_includer, self.is_include_folder, self._search_path.__contains__):
            if likely := [each for each in found if is_likely(each.folder)]:
                return likely
        return found

    def _against_system(self, found: Found, name: str, quoted: bool) -> list[Found]:
        """`<time.h>` is the system's, unless the build puts a folder with a time.h before that."""
        if is_system_header(name):
            is_possible = quoted or self.is_include_folder(found.folder)
            return (
                [found._replace(is_sure=quoted and self.is_include_folder(found.folder))]
                if is_possible
                else []
            )
        is_usual = quoted or "/" in name or name_of(found.folder or "") in ("", "include")
        return [found._replace(is_sure=is_usual or self.is_include_folder(found.folder))]


def is_system_header(name: str) -> bool:
    return name.startswith(_SYSTEM_FOLDERS) or standard_library().has_header(name)
