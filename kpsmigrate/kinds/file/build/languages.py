"""Which reader a build file gets."""

from kpsmigrate.kinds.file.paths import name_of

# The first that fits a file's name decides. Only a list is read whether or not it names what moves.
_LISTS = (
    ("cmake:CMakeScript", ("CMakeLists.txt",), (".cmake",)),
    ("make:MakeScript", ("Makefile", "makefile", "GNUmakefile", "Kbuild"), (".mk", ".mak", ".make", ".am")),
    ("meson:MesonScript", ("meson.build",), ()),
    ("bazel:BazelScript", ("BUILD", "BUILD.bazel", "BUCK", "WORKSPACE"), (".bzl", ".bazel")),
    ("python:SetupScript", ("setup.py", "SConstruct", "SConscript"), ("_setup.py",)),
)


def list_reader(path: str) -> str | None:
    name = name_of(path)
    for reader, names, suffixes in _LISTS:
        if name in names or name.endswith(suffixes):
            return reader
    return "make:MakeScript" if name.startswith("Makefile.") else None
