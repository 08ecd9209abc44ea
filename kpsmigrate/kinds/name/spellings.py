"""Where an old name is no C++ token: in build files, generators and strings, or pasted by `##`."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cache

from kpsmigrate.changes import Doubt
from kpsmigrate.cpp.arguments import Use, call_around
from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.lexer import WORD_CHARACTERS, Span, whole_word
from kpsmigrate.cpp.macros import Macro
from kpsmigrate.cpp.names import name_ending_at
from kpsmigrate.cpp.outline import Outline
from kpsmigrate.kinds.include.mentions import FOREIGN_CODE
from kpsmigrate.kinds.name.moves import blocker, filled_in
from kpsmigrate.kinds.name.rule import NameRule
from kpsmigrate.python.modules import PYTHON_SUFFIXES
from kpsmigrate.tree import Tree

_CODE_SUFFIXES = FOREIGN_CODE | {"in", "j2", "jinja", "jinja2", "template", "tmpl", "tpl"}
_FLAG = re.compile(
    r"""(?:(?<![\w-])[-/][DU] ?["']?(?:\w+(?:\(.*\))?=\S*)?|#\s*cmakedefine(?:01)?\s+|-Wl,\S*)\Z"""
)
_DEFINITION_LIST = re.compile(
    r"(?i)(?:compile_definitions|define_macros|defines|definitions|ac_define\w*)\b\s*[+=(:]?[^)\]]{0,2000}\Z"
    r"|define_macros\s*=\s*\[[^\]]{0,2000}\Z"
)
_COMMENT = re.compile(r"(?:^|\s)#(?!\s*(?:cmakedefine|define|if|undef))")
_LOOKS_LIKE_CPP = re.compile(r"::|;|#\s*(?:if|define|include)|\bnamespace\s")
_TAKES_SYMBOL = re.compile(
    r"\b(?:dlv?sym|GetProcAddress|(?:cu|hip)(?:Module|Library)Get\w+|alias|ifunc|weakref|_*asm_*)\s*\([^;]*\Z"
)
_STARTS_WORD = re.compile(r"(?:(?<![\w$])|[-/][DU])\Z")
_QUALIFIER = re.compile(r"(\w+)::\Z")
_LONGEST_WORD = 80
_CONTEXT = 2100  # characters read back from a word
_PASTED_WORDS = re.compile(rf"[{WORD_CHARACTERS}]++(?:\s*##\s*[{WORD_CHARACTERS}]++)++")


def in_other_file(tree: Tree, rule: NameRule, path: str, only_definitions: bool) -> Iterator[Doubt]:
    """With `only_definitions`, just the flags and settings that define a macro."""
    text, word = tree.read(path).decode("latin-1"), rule.old[-1]
    is_code = path.lower().rpartition(".")[2] in _CODE_SUFFIXES
    may_generate = not only_definitions and path not in tree.templates  # which the rules have run on
    names_scope = len(rule.old) == 1 or bool(whole_word(rule.old[-2]).search(text))
    strings = cache(
        lambda: list(_cpp_strings(tree.read(path), word)) if path.endswith(PYTHON_SUFFIXES) else []
    )
    for match in re.finditer(rf"{re.escape(word)}(?![\w$])", text) if names_scope else ():
        start = match.start()
        before = text[max(0, start - _CONTEXT) : start]
        line = before.rpartition("\n")[2]
        if not _STARTS_WORD.search(line[-3:]):
            continue
        is_comment = _COMMENT.search(line)
        is_defined = (
            len(rule.old) == 1 and not is_comment and (_FLAG.search(line) or _DEFINITION_LIST.search(before))
        )
        qualifier = _QUALIFIER.search(line[-_LONGEST_WORD:])
        is_generated = (
            may_generate
            and (not qualifier or rule.old[-2:-1] == (qualifier[1],))
            and (((is_code or qualifier) and not is_comment) or any(a <= start < b for a, b in strings()))
        )
        if is_defined or is_generated:
            message = "This spells {old}, and no rule changes it. Change it by hand, or add a skip comment."
            yield Doubt(rule.id, path, start, "spelled-elsewhere", filled_in(rule, message), cause=path)


def _cpp_strings(data: bytes, word: str) -> Iterator[Span]:
    """The literals of a Python file that hold a word and look like C++. Docstrings are prose."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(data)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        yield 0, len(data)
        return
    starts = [0, 0, *(match.end() for match in re.finditer(b"\r\n?|\n", data))]
    prose = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant | ast.JoinedStr) and id(node) not in prose:
            start = starts[node.lineno] + node.col_offset
            end = starts[node.end_lineno or node.lineno] + (node.end_col_offset or 0)
            text = data[start:end].decode("latin-1")
            if word in text and _LOOKS_LIKE_CPP.search(text):
                yield start, end


def in_literals(code: Codebase, rule: NameRule, paths: Sequence[str]) -> Iterator[Doubt]:
    """A literal that the program compares with `#name`, or that it gives to the loader."""
    word = rule.old[-1]
    spelled = re.compile(rf'"(?:::)?(?:\w+::)*{re.escape(word)}"')
    stringified: set[str] | None = None
    for source in map(code.outline, code.files_holding(f'{word}"', paths)):
        for match in spelled.finditer(source.text):
            if source.comment_at(match.start()) or _is_include(source, match.start()):
                continue
            stringified = _stringified(code, rule) if stringified is None else stringified
            if match[0][1:-1] in stringified:
                use = "A macro makes this same string of {old} with #"
            elif match[0][1:-1] == word and _TAKES_SYMBOL.search(
                source.text, max(0, match.start() - 200), match.start()
            ):
                use = "This may name the symbol {old}"
            else:
                continue
            message = filled_in(rule, f"{use}. Change it by hand, or add a skip comment.")
            yield Doubt(rule.id, source.path, match.start(), "spelled-elsewhere", message)


def _is_include(source: Outline, offset: int) -> bool:
    return (directive := source.directive_at(offset)) is not None and directive.keyword == "include"


def _stringified(code: Codebase, rule: NameRule) -> set[str]:
    """The strings that `#` makes of the old name, or made before it was renamed."""
    strings = set()
    for word, paths in code.files_naming({rule.old[-1], rule.new[-1]}).items():
        for source in map(code.outline, paths):
            for view, position in (
                (v, at - v.base) for at in source.offsets_of(word) for v in source.views_at(at)
            ):
                name = name_ending_at(view, position, word)
                uses = {role.use for role in code.arguments.roles(view, name.start, name.end)}
                is_meant = (
                    Use.STRING in uses
                    and len(uses) > 1
                    and any(
                        rule.old in meaning.names or rule.new in meaning.names
                        for meaning in code.lookup.resolve(view, name.start, name.spelling)
                    )
                )
                if is_meant:
                    strings.add(view.code[name.start : position] + rule.old[-1])
    return strings


def in_pastes(code: Codebase, rule: NameRule) -> Iterator[Doubt]:
    """As `GETTER(size)` spells `get_size`, given `#define GETTER(x) get_##x`."""
    message = "A macro may paste {old} together there. Edit that by hand, or add a skip comment there."
    for macro in code.macros.pasting(rule.old[-1]):
        callers = {macro.name, *code.macros.names_reaching({macro.name})}
        for piece in _pieces(macro, rule.old[-1]):
            for source in map(code.outline, code.files_naming([piece])[piece]):
                for offset in source.offsets_of(piece):
                    if _is_argument(source, offset, piece, callers):
                        yield blocker(rule, source, offset, "token-paste", message)


def _pieces(macro: Macro, word: str) -> Iterator[str]:
    """For each way in which the macro could paste the word, the longest argument that it would take."""
    for chain in _PASTED_WORDS.findall(macro.body.code):
        parts = re.split(r"\s*##\s*", chain)
        pattern = "".join(r"(\w+)" if macro.has_parameter(part) else re.escape(part) for part in parts)
        if (
            not all(map(macro.has_parameter, parts))
            and (match := re.fullmatch(pattern, word))
            and match.groups()
        ):
            yield max(match.groups(), key=len)


def _is_argument(source: Outline, offset: int, word: str, macros: set[str]) -> bool:
    """Also of a macro's parameter, as in the list `#define FIELDS(X) X(size)`."""
    for view in source.views_at(offset)[:1]:
        start = offset - view.base
        if view.previous_token(start)[0] in "(," and view.next_token(start + len(word))[0] in ",)":
            call = call_around(view, start)
            is_parameter = view.macro is not None and view.macro.has_parameter(word)
            is_listed = call and view.macro and view.macro.has_parameter(call.name)
            return bool(call and not is_parameter and (call.name in macros or is_listed))
    return False
