"""What the arguments of CMake's commands mean."""

import re
from collections.abc import Iterator

from kpsmigrate.kinds.file.build.entries import Role, role_by_name
from kpsmigrate.kinds.file.paths import relative

_FOLDER_COMMANDS = {
    "include_directories": Role.INCLUDE_FOLDER,
    "target_include_directories": Role.INCLUDE_FOLDER,
    "cuda_include_directories": Role.INCLUDE_FOLDER,
    "link_directories": Role.FOLDER,
    "subdirs": Role.SUBFOLDER,
}
_FOLDER_KEYWORDS = {
    "DIRECTORY": Role.FOLDER,
    "WORKING_DIRECTORY": Role.FOLDER,
    "BASE_DIRS": Role.INCLUDE_FOLDER,
    "INCLUDE_DIRECTORIES": Role.INCLUDE_FOLDER,
    "INTERFACE_INCLUDE_DIRECTORIES": Role.INCLUDE_FOLDER,
}
_NOT_IN_SOURCES = ("DESTINATION", "RENAME", "OUTPUT", "BYPRODUCTS", "OUTPUT_NAME", "FOLDER", "CACHE", "REGEX")
_NAMING_FIRST = re.compile(r"add_(?:library|executable|custom_target|test)|target_\w+|project|option")


def argument_roles(command: str, words: list[str]) -> Iterator[Role | None]:
    """For each argument. None for one that is no path of the source tree."""
    usual: Role | None = _FOLDER_COMMANDS.get(command, Role.PATH)
    if command in ("set", "list"):
        usual = role_by_name(" ".join(words[:2] if command == "list" else words[:1]))
    role = usual
    for index, word in enumerate(words):
        if word in _FOLDER_KEYWORDS or word in _NOT_IN_SOURCES:
            role = _FOLDER_KEYWORDS.get(word)
            yield None
        elif (word.isupper() and word.isidentifier()) or (index == 0 and _NAMING_FIRST.fullmatch(command)):
            role = usual if role or command != "set" else None
            yield None
        elif index == 0 and command in ("set", "foreach"):
            yield None
        elif command in ("add_subdirectory", "aux_source_directory"):
            yield None if index else Role.SUBFOLDER if command == "add_subdirectory" else Role.FOLDER
        else:
            yield None if (command, index) == ("configure_file", 1) and "$" not in word else role


def assignment_in(command: str, words: list[str]) -> tuple[int, slice] | None:
    """Which argument names the variable that a command sets, and which give its values."""
    if command == "set":
        return 0, slice(1, None)
    if command == "list" and words[0] in ("APPEND", "PREPEND") and len(words) > 1:
        return 1, slice(2, None)
    if command == "get_filename_component" and words[2:3] in (["ABSOLUTE"], ["REALPATH"]):
        return 0, slice(1, 2)
    return (0, slice(1, None)) if command == "foreach" and "RANGE" not in words else None


def is_filtered(expression: str, path: str, folder: str) -> bool:
    """For `list(FILTER` in a folder. A variable may hold anything, and a bad pattern fits nothing."""
    pattern = re.sub(r"\$\{[^{}]*\}", ".*", expression.replace("\\\\", "\\"))
    try:
        return any(re.search(pattern, spelled) for spelled in (f"/{path}", relative(path, folder)))
    except re.error:
        return False
