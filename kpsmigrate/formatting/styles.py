"""Which style file governs a source, and whether that style lets excerpts stand for files."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from kpsmigrate.core.errors import UserError
from kpsmigrate.formatting.program import run

STYLE_FILES = (".clang-format", "_clang-format")
IGNORE_FILES = (".clang-format-ignore",)

# Settings under which a statement's layout depends on more than its neighbours and the blocks around it.
_FAR_REACHING = re.compile(
    r"""^\s*(?:
      (?:AlignConsecutive\w+|AllowShortCaseLabels\w+|AllowShortNamespaces\w+|CompactNamespaces|DisableFormat
        |Enabled|ExperimentalAutoDetectBinPacking|IndentPPDirectives|InsertBraces|MacroBlockBegin
        |OneLineFormatOffRegex|OverEmptyLines|RemoveBracesLLVM|SeparateDefinitionBlocks|WrapNamespaceBody\w+
      ):[ ]++(?!(?:false|None|Leave|0|''|"")$)
      | BreakBeforeBraces:[ ]+Whitesmiths | Macros:
    )""",
    re.MULTILINE | re.VERBOSE,
)
_DERIVES_POINTERS = re.compile(r"^DerivePointerAlignment: +true", re.MULTILINE)
_DERIVES_STANDARD = re.compile(r"^Standard: +Auto", re.MULTILINE)


def nearest(folder: str, names: tuple[str, ...]) -> str | None:
    """The closest folder upward with one of some files. Like clang-format, it goes past the root."""
    if any(os.path.isfile(os.path.join(folder, name)) for name in names):
        return folder
    parent = os.path.dirname(folder)
    return nearest(parent, names) if parent != folder else None


class ExcerptStyle(NamedTuple):
    derives_pointers: bool
    derives_standard: bool

    def option(self, pointer_side: str) -> str:
        """The style with what clang-format would infer from each whole file pinned."""
        pinned = ["Standard: Latest"] * self.derives_standard
        if pointer_side:
            pinned += ("DerivePointerAlignment: false", f"PointerAlignment: {pointer_side}")
            pinned.append("ReferenceAlignment: Pointer")
        return _extended(*pinned)


def excerpt_style(program: str, location: str) -> ExcerptStyle | None:
    """None if the style at `location` needs whole files, or the program is too old to extend a style."""
    with suppress(UserError):  # a fault in the style file is reported when the first file is formatted
        settings = run(program, location, [_extended(), "--dump-config"]).decode(errors="replace")
        if settings and not _FAR_REACHING.search(settings.replace("\r", "")):
            return ExcerptStyle(
                bool(_DERIVES_POINTERS.search(settings)), bool(_DERIVES_STANDARD.search(settings))
            )
    return None


def _extended(*settings: str) -> str:
    """The governing style without the passes that excerpts never need, each of which parses all again."""
    passes = "SortIncludes: false, SortUsingDeclarations: false, FixNamespaceComments: false"
    return f"--style={{{', '.join(('BasedOnStyle: InheritParentConfig', passes, *settings))}}}"
