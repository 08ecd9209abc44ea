"""Friends that end up in another namespace than the class that names them.

A bare `friend class F;` declares `F` in the class's namespace. A qualified one declares nothing, so `F` must
be declared before the class.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kpsmigrate.core.edits import Replacement, Span, splice
from kpsmigrate.cpp.preprocess.lexer import whole_word, words_in
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.cpp.semantics.associated import signature_at
from kpsmigrate.cpp.semantics.declarations import Declaration, Kind
from kpsmigrate.cpp.semantics.declaring import declarations_of
from kpsmigrate.cpp.semantics.lookup_context import LookupContext
from kpsmigrate.cpp.semantics.operators import Operator, operators_in, operators_of
from kpsmigrate.cpp.syntax.declarators import declarators_in, last_word
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, namespace_at
from kpsmigrate.cpp.syntax.names import FullName, Spelling, token_after_name, words_after, written
from kpsmigrate.cpp.syntax.nodes import Node
from kpsmigrate.cpp.syntax.references import is_looked_up
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS
from kpsmigrate.cpp.syntax.statements import statement_at
from kpsmigrate.cpp.syntax.tree import node_at
from kpsmigrate.kinds.name.moves import Moves
from kpsmigrate.kinds.name.relocation.selection import destination, leader_of
from kpsmigrate.kinds.name.relocation.statements import Statement, unwrapped


class Friend(NamedTuple):
    """A friend declaration whose name has no qualifier."""

    declaration: Node  # with its `template <...>`
    name: Node
    is_class: bool

    @property
    def operator(self) -> Operator | None:
        return next(operators_in(self.name.variant, self.name.start, self.name.end), None)

    @property
    def word(self) -> str:
        return self.operator.name if self.operator else self.name.text

    @property
    def is_definition(self) -> bool:
        return unwrapped(self.declaration).type == "function_definition"

    def home(self, moves: Moves) -> FullName:
        """Its namespace after the pass."""
        namespace = namespace_at(self.name.variant, self.name.start)
        if self.operator and (rule := leader_of(moves, self.operator)):
            return rule.new[:-1]
        return moves.renamed((*namespace, self.word))[:-1]


def friend_at(variant: Variant, position: int) -> Friend | None:
    """The one that a position lies in, outside its body."""
    is_in_class = head_of(variant, variant.block_at(position)).kind is BlockKind.CLASS
    opening = variant.enclosing(position)
    position = opening if is_in_class and variant.code[opening] == "(" else position
    if not is_in_class or "friend" not in variant.code[variant.statement_start(position) : position + 6]:
        return None
    declaration = statement_at(variant, position)
    if declaration is None:
        return None
    inner = unwrapped(declaration)
    function = next(declarators_in(inner), None)
    name = function.name if function else inner
    is_class = function is None and variant.previous_token(name.start)[0] in CLASS_KEYS
    if name.type == "qualified_identifier" or not (function or is_class):
        return None
    return Friend(declaration, last_word(name), is_class)


def parameters_of_friend(variant: Variant, position: int) -> Span | None:
    """Where a position is in the name of a friend function, with or without a qualifier."""
    if variant.macro or variant.code.find("friend", variant.block_at(position).open + 1, position) < 0:
        return None
    is_in_class = head_of(variant, variant.block_at(position)).kind is BlockKind.CLASS
    if not is_in_class or "friend" not in variant.code[variant.statement_start(position) : position]:
        return None
    declaration = statement_at(variant, position)
    declarator = declaration and next(declarators_in(unwrapped(declaration)), None)
    if not (declarator and declarator.function and declarator.name.start <= position < declarator.name.end):
        return None
    return declarator.name.end, declarator.function.end


def parameters_of_qualified_friends(statement: Statement) -> Iterator[Span]:
    variant = statement.variant
    for keyword in whole_word("friend").finditer(variant.code, statement.start, statement.end):
        declaration = statement_at(variant, keyword.start())
        declarator = declaration and next(declarators_in(unwrapped(declaration)), None)
        if declarator and declarator.function and declarator.name.type == "qualified_identifier":
            yield declarator.name.end, declarator.function.end


def are_all_friends(declarations: list[Declaration]) -> bool:
    """Then only the types of its arguments lead a call to them."""
    return bool(declarations) and all(friend_at(each.variant, each.position) for each in declarations)


def declares_class_elsewhere(variant: Variant, position: int, name: FullName) -> bool:
    """A bare `friend class T;` never means a class outside the namespace around it."""
    friend, namespace = friend_at(variant, position), namespace_at(variant, position)
    if (
        variant.macro
        or not friend
        or not friend.is_class
        or friend.name.start != position
        or is_member(friend)
        or variant.next_token(position + len(name[-1]))[0] == "<"  # this names a template that is declared
    ):
        return False
    return namespace != name[:-1] and not LookupContext(variant, position).members(namespace, name[-1])


def friends_in(statement: Statement) -> Iterator[Friend]:
    variant = statement.variant
    keywords = whole_word("friend").finditer(variant.code, statement.start, statement.end)
    return filter(None, (friend_at(variant, keyword.start()) for keyword in keywords))


def names_bare_friend(output: Variant) -> bool:
    """Whether the output of a macro declares a friend that has no qualifier and no body."""
    if "friend" not in output.code:
        return False
    in_class = Variant(output.source, f"struct _ {{ {output.code}; }};")
    keywords = whole_word("friend").finditer(in_class.code)
    friends = (friend_at(in_class, keyword.start()) for keyword in keywords)
    return any(friend and not friend.is_definition for friend in friends)


def is_member(friend: Friend) -> bool:
    """Whether it names a class that is nested in another, or local."""
    variant = friend.name.variant
    bindings = variant.source.codebase.lookup.resolve(
        variant, friend.name.start, Spelling((friend.word,)), True
    )
    return friend.is_class and any(each.declaration and each.declaration.is_local for each in bindings)


def namesakes(friend: Friend, place: LookupContext) -> Iterator[Node]:
    """The names in the other declarations of the same class or function that a place sees."""
    variant, namespace = place.variant, namespace_at(friend.name.variant, friend.name.start)
    if operator := friend.operator:
        code = variant.source.codebase
        found = operators_of(code, namespace, place.files | code.visibility.bit(variant.source.path))
        earlier = (o for o in found if o.variant.source is not variant.source or o.position < place.position)
        keywords = (node_at(o.variant, o.position) for o in earlier if o.symbol == operator.symbol)
        names = [keyword.parent for keyword in keywords if keyword]
    else:
        declared = place.members(namespace, friend.word)
        names = [node_at(d.variant, d.position) for d in declared if not friend_at(d.variant, d.position)]
    own = signature_at(friend.name.variant, friend.name.end)
    has_arguments = friend.name.variant.next_token(friend.name.end)[0] == "<"
    for name in filter(None, names):
        if friend.is_class or has_arguments or signature_at(name.variant, name.end) == own:
            yield name


def redeclaration(moves: Moves, friend: Friend, holder: Statement) -> list[tuple[FullName, str]] | None:
    """What must be declared before the class, each in its namespace. None where that needs the class."""
    variant, declaration = friend.name.variant, friend.declaration
    place, home = LookupContext(variant, holder.start), friend.home(moves)
    if next(namesakes(friend, place), None):
        return []
    needed: dict[tuple[FullName, str], None] = {}
    edits = [Replacement(friend.name.start, friend.name.end, _new_word(moves, friend).encode("latin-1"))]
    for position, word in words_in(variant.code, declaration.start, declaration.end):
        end = position + len(word)
        if friend.name.start <= position < friend.name.end or not is_looked_up(variant, position, end):
            continue
        if position in declarations_of(variant, word).by_position:
            continue
        if moved := _moved_name(moves, variant, position, word):
            edits.append(moved)
            continue
        for names, _, declared in variant.source.codebase.lookup.resolve(
            variant, position, Spelling((word,))
        )[:1]:
            if declared is None or (
                declared.variant is variant and declaration.start <= declared.position < end
            ):
                continue
            if declared.is_local:
                return None
            name = moves.renamed(names[-1])
            if declared.kind is Kind.CLASS and not place.members(names[-1][:-1], word):
                is_template = holder.node is None or holder.node.type == "template_declaration"
                if is_template or not holder.defined_class or token_after_name(variant, end)[0] == "::":
                    return None
                needed[name[:-1], f"{holder.defined_class.parts[0].text} {name[-1]};"] = None
            if name != (*home, word):
                edits.append(Replacement(position, end, f"::{written(name)}".encode("latin-1")))
    return [*needed, (home, _without_keyword(friend, edits))]


def _moved_name(moves: Moves, variant: Variant, start: int, word: str) -> Replacement | None:
    """For an enumerator, or for the `T` of `a::T`, where another rule takes that to a new namespace."""
    words, end = (word, *words_after(variant, start + len(word))), start
    for count in range(1, len(words) + 1):
        end = variant.code.index(words[count - 1], end) + len(words[count - 1])
        for binding in variant.source.codebase.lookup.resolve(variant, start, Spelling(words[:count]))[:1]:
            new = destination(moves, binding)
            if new and (count > 1 or not moves.by_old.keys() & binding.names):
                return Replacement(start, end, f"::{written(new)}".encode("latin-1"))
            if new:
                return None
    return None


def _new_word(moves: Moves, friend: Friend) -> str:
    return moves.renamed((*namespace_at(friend.name.variant, friend.name.start), friend.word))[-1]


def _without_keyword(friend: Friend, edits: list[Replacement]) -> str:
    variant, declaration = friend.name.variant, friend.declaration
    keyword = variant.code.index("friend", declaration.start)
    start = declaration.start
    edits = sorted([*edits, Replacement(keyword, keyword + len("friend"), b"")])
    shifted = (Replacement(first - start, last - start, text) for first, last, text in edits)
    text = splice(variant.code[start : declaration.end].encode("latin-1"), shifted).decode("latin-1")
    return " ".join(text.split()).rstrip(";") + ";"
