"""How deep a Python file's syntax tree can be, going by its tokens.

libcst's parser overflows the stack on a deep file, which ends the process. Python's own parser is no guide:
its limit differs between releases, it does not nest `a or b or c`, and it stops at syntax newer than itself.
"""

import re
from dataclasses import dataclass

_MAX_DEPTH = 3000
_BRACKET_DEPTH = 12  # a bracket, block or lambda takes the parser through every level of precedence
_TOKEN = re.compile(
    r"""\#[^\r\n]*|\\\r?\n
    |(?P<line>[\r\n][ \t\f]*+)(?=[^\s\#])
    |(?P<formatted>\b(?i:r?[ft]|[ft]r))?
     (?P<string>(?P<quotes>'''|\"\"\")(?:\\.|[^\\])*?(?:(?P=quotes)|\\?\Z)
       |(?P<quote>['"])(?:\\\r?.|[^\\\r\n])*?(?:(?P=quote)|(?=[\r\n])|\\?\Z))
    |(?P<link>\*\*|//|<<|>>|[-+*/%@&|^~]|\.(?!\d)|\b(?:and|or|not|if|await)\b)
    |(?P<head>\b(?:lambda|for)\b)|(?P<head_end>:|\bin\b)
    |(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<comma>[,;])""",
    re.VERBOSE | re.DOTALL,
)
_FIELD = re.compile(r"""\{\{|\{((?:"[^"\n]*"|'[^'\n]*'|\{[^{}]*\}|[^}])*+)""")


@dataclass
class _Group:
    """A statement, or what a pair of brackets holds."""

    links: int = 0  # the operators, calls and adjacent strings of the current item
    inner: int = 0  # the depth of that item's deepest brackets
    earlier: int = 0  # the depth of the deepest item before it
    heads: int = 0  # unfinished, so that a comma ends no item: `lambda a, b` and `for a, b`

    def depth(self) -> int:
        return max(self.earlier, self.links + self.inner)


def is_too_deep(text: str) -> bool:
    return _depth(text) > _MAX_DEPTH


def _depth(text: str) -> int:
    groups = [_Group()]
    blocks: dict[int, int] = {}  # the depth of the latest statement at each open indentation
    deepest = around = 0
    for token in _TOKEN.finditer(text):
        group = groups[-1]
        match token.lastgroup:
            case "link":
                group.links += 1
            case "string":
                fields = _FIELD.findall(token["string"]) if token["formatted"] else []
                group.links += 1
                group.inner = max([group.inner, *map(_depth, fields)])
            case "head":
                group.links += _BRACKET_DEPTH
                group.heads += 1
            case "head_end" if group.heads:
                group.heads -= 1
            case "comma" if not group.heads:
                groups[-1] = _Group(earlier=group.depth())
            case "open":
                group.links += 1
                groups.append(_Group())
            case "close" if len(groups) > 1:
                groups.pop()
                groups[-1].inner = max(groups[-1].inner, group.depth() + _BRACKET_DEPTH)
            case "line" if len(groups) == 1:
                deepest = max(deepest, around + group.depth())
                groups = [_Group()]
                around = _enter(blocks, len(token[0]), text.startswith(("elif", "else"), token.end()))
    return max(deepest, around + sum(group.depth() + _BRACKET_DEPTH for group in groups))


def _enter(blocks: dict[int, int], indent: int, is_branch: bool) -> int:
    """The depth of a new statement. Each `elif` lies inside the branch before it."""
    while blocks and next(reversed(blocks)) > indent:
        blocks.popitem()
    if is_branch and indent in blocks:
        blocks[indent] += 1
    else:
        blocks.pop(indent, None)
        blocks[indent] = next(reversed(blocks.values()), 0) + _BRACKET_DEPTH
    return blocks[indent]
