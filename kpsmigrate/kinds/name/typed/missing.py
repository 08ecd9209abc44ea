"""What a finding says of the class or the header that is out of sight."""

from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.syntax.names import FullName, written
from kpsmigrate.cpp.types.model import Undefined
from kpsmigrate.cpp.types.occurrences import Occurrence
from kpsmigrate.cpp.types.shapes import name_through, readable_at
from kpsmigrate.kinds.name.members import UNKNOWN_OBJECT
from kpsmigrate.kinds.name.typed.family import Family

_MAX_NAMED = 2
_ADVICE = "Add its folder to `include-dirs`, after a build if that makes it, or edit this by hand."


def unknown_object(family: Family, source: SourceFile, places: list[Occurrence]) -> str:
    """The message for a member whose object has no known type."""
    if name := next(filter(None, (_undefined_class(family, place) for place in places)), None):
        cause = f"No file in sight defines `{written(name)}`, so this may be {{old}}."
        headers = _missing_headers(source, name[:-1]) or "a header"
        return f"{cause} It may be in {headers}, which is not found. {_ADVICE}"
    if headers := _missing_headers(source, ()):
        cause = "The type that it belongs to is unknown, and this may be {old}."
        return f"{cause} The cause may be {headers}, which is not found. {_ADVICE}"
    return UNKNOWN_OBJECT


def _undefined_class(family: Family, place: Occurrence) -> FullName | None:
    """That of the object before a word, if no file in sight defines it."""
    types, word = family.types, readable_at(place.variant, place.position)
    access = name_through(word)[0].parent if word else None
    operand = access.field("argument") if access and access.type == "field_expression" else None
    if not access or not operand:
        return None
    objects = types.type_of(operand, place.bound), types.expressions.object_of(access, place.bound)
    options = (each for type_ in objects for each in types.options(type_))
    undefined = (
        each for each in options if isinstance(each, Undefined) and not types.foreign.is_foreign(each)
    )
    return next((each.names[-1] for each in undefined if each.names), None)


def _missing_headers(source: SourceFile, namespace: FullName) -> str:
    """Those in sight whose paths spell most of a namespace. If none does, the file's own."""
    own = missing_in(source)
    scores = {name: sum(word in name for word in namespace) for name in own + missing_in(source, deep=True)}
    most = max(scores.values(), default=0)
    best = [name for name in scores if scores[name] == most] if most else own
    return " or ".join(f"`{name}`" for name in best[:_MAX_NAMED]).replace("{", "{{").replace("}", "}}")


def missing_in(source: SourceFile, deep: bool = False) -> list[str]:
    """The quoted includes of a file that are not found and may be the root's. `deep` adds its headers'."""
    code = source.codebase
    paths = sorted(code.visibility.paths(code.visibility.closure(source.path)))
    lines = (line for path in (paths if deep else [source.path]) for line in code.includes.lines_of(path))
    names = [line.include.name for line in lines if line.include.quoted and not line.file]
    # `glog/logging.h` is another library's, unless the file reads something from a folder `glog`.
    folders = {folder for path in paths for folder in path.split("/")[:-1]} if names else set()
    return [name for name in names if "/" not in name or name.partition("/")[0] in folders]
