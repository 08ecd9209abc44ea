"""Which class a definition with a qualified name defines.

    using namespace lib;
    class File::Private { ... };   // lib::File::Private

Lookup depends on the scopes of classes, and this on lookup. So a variant's qualified classes are settled
together, from the top down. Until its turn each has the name that it spells.
"""

import re

from kpsmigrate.core.memos import Memo
from kpsmigrate.cpp.preprocess.lexer import positions_of
from kpsmigrate.cpp.preprocess.variant import Block, Variant
from kpsmigrate.cpp.semantics.declaring import forget_unfinished
from kpsmigrate.cpp.syntax.heads import BlockKind, head_of, rename_block
from kpsmigrate.cpp.syntax.names import FullName, Spelling, starts_with
from kpsmigrate.cpp.syntax.skeleton import CLASS_KEYS

# After the keyword, this rules out most heads.
_MAY_BE_QUALIFIED = re.compile(r"\s[^;{}:,<>=]*+(?:<[^;{}]*>\s*)?::[^;{}]*+\{")
_SETTLED: Memo[None, None] = Memo()


def settle_qualified_classes(variant: Variant) -> None:
    if not (settled := variant.memos[_SETTLED]):
        settled[None] = None
        forget_unfinished(variant)
        code = "" if variant.macro else variant.code
        keywords = (at for key in CLASS_KEYS for at in positions_of(code, key, _MAY_BE_QUALIFIED))
        for body in map(variant.block_at, sorted({code.index("{", at) + 1 for at in keywords})):
            if name := _defined_name(variant, body):
                rename_block(variant, body, name)


def _defined_name(variant: Variant, body: Block) -> FullName | None:
    head = head_of(variant, body)
    words = tuple(part.text for part in head.names)
    if head.kind is BlockKind.NAMESPACE or len(words) < 2 or words[0] == "std" or not body.parent:
        return None
    outer = head_of(variant, body.parent).scope
    owners = variant.source.codebase.lookup.resolve(variant, head.start, Spelling(words[:-1]), True)
    scopes = {owner.alias_chain[-1] for owner in owners if owner.declaration and owner.alias_chain}
    if outer is None or len(scopes) != 1 or not starts_with(scope := scopes.pop(), outer):
        return None
    return (*scope, words[-1])
