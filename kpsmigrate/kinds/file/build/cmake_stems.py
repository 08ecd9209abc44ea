"""Names that CMake makes from a file's stem, such as those of the targets in a loop over tests."""

import re
from collections.abc import Iterator

from kpsmigrate.kinds.file.build.build import Build
from kpsmigrate.kinds.file.build.cmake import CMakeScript, Statement
from kpsmigrate.kinds.file.build.entries import UNKNOWN
from kpsmigrate.kinds.file.paths import name_of, stem_of
from kpsmigrate.kinds.include.moves import as_spelled
from kpsmigrate.workspace.words import WordFinder

_CUTTING = ("NAME_WE", "NAME_WLE", "STEM", "REPLACE", "REMOVE_EXTENSION")
_WORD = re.compile(r"(?:\$\{\w+\}|[\w.+-])++(?!/)")
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_DEFINING = ("add_executable", "add_library", "add_custom_target")
_NAMING_OTHER_THINGS = ("project", "add_subdirectory", "message", "option", "find_package", "include")


def stem_uses(build: Build, old: str, is_globbed: bool) -> Iterator[tuple[CMakeScript, int, str]]:
    """Where a list relies on a name that would change with a file's, and what the trouble is."""
    moves = build.moves
    before, after = as_spelled(stem_of(old)), as_spelled(stem_of(moves.targets[old]))
    for script in _holding(build, *_CUTTING) if before != after else ():
        for offset, form in _made_names(script, old, is_globbed):
            name, new = form.replace(UNKNOWN, before), form.replace(UNKNOWN, after)
            if "." in name and name in moves.before.names and new not in moves.after.names:
                yield script, offset, f"This names {name} after {old}, and would come to name {new}"
            elif "." not in name:
                problem = f"{script.path} may make this name from {old}, and would make {new}"
                yield from ((*place, problem) for place in _mentions(build, name))


def _holding(build: Build, *words: str) -> list[CMakeScript]:
    paths = build.moves.tree.gather(WordFinder(words).naming, build.lists)
    return [script for script in map(build.script, paths) if isinstance(script, CMakeScript)]


def _made_names(script: CMakeScript, old: str, is_globbed: bool) -> Iterator[tuple[int, str]]:
    """Each word that is made from the stem, with `UNKNOWN` in the stem's place."""
    paths: set[str] = set()  # the variables that hold the file's name, or what is cut from it
    forms: dict[str, str] = {}
    for statement in script.statements:
        made = _cut(statement)
        words = [
            (token.span.start + word.start(), _filled(word[0], forms))
            for token in statement.tokens
            for word in _WORD.finditer(script.text[token.span])
        ]
        named = [(offset, form) for offset, form in words if UNKNOWN in form and "$" not in form]
        if made:
            source, result, is_stem = made
            if source in paths or _may_hold(script, source, statement.scope, old, is_globbed):
                paths.add(result)
                forms |= {result: UNKNOWN} if is_stem else {}
            else:
                forms.pop(result, None)
        elif statement.name == "set" and named:
            forms[statement.tokens[0].value] = named[0][1]
        elif statement.name != "message":
            yield from named


def _filled(word: str, forms: dict[str, str]) -> str:
    return _REFERENCE.sub(lambda match: forms.get(match[1], match[0]), word)


def _cut(statement: Statement) -> tuple[str, str, bool] | None:
    """The variable that a command reads, the one that it sets, and whether the suffix goes."""
    words = [token.value for token in statement.tokens]
    variables = _REFERENCE.findall(" ".join(words)) or [""]
    if statement.name == "get_filename_component" and len(words) > 2 and words[2].startswith("NAME"):
        return variables[-1], words[0], words[2] != "NAME"
    if statement.name == "cmake_path" and len(words) > 2 and {*words} & {"FILENAME", *_CUTTING}:
        return words[1], words[-1], "FILENAME" not in words
    if statement.name == "string" and "REPLACE" in words[:2] and len(words) > 4:
        return variables[-1], words[-2], "." in words[-4]
    return None


def _may_hold(script: CMakeScript, variable: str, scope: str, old: str, is_globbed: bool) -> bool:
    values = [value.before for value in script.variable(variable, scope)]
    return any(name_of(each) == name_of(old) or (is_globbed and each.endswith(UNKNOWN)) for each in values)


def _mentions(build: Build, name: str) -> list[tuple[CMakeScript, int]]:
    """None if a target has this name in so many words."""
    places = []
    for script in _holding(build, name):
        for command, tokens, _ in script.statements:
            if command in _DEFINING and tokens[0].value == name:
                return []
            for token in () if command in _NAMING_OTHER_THINGS else tokens:
                words = _WORD.finditer(script.text, token.span.start, token.span.stop)
                places += [(script, word.start()) for word in words if word[0] == name]
    return places
