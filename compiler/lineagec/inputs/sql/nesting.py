"""Room for deep recursion. sqlglot's compiled build counts no frames, so it would overrun the stack."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from sqlglot import exp

from lineagec.inputs.sql.reporting import UnreadableError

MOST_TOKENS = 500_000
"""Of one statement."""
_FEW_TOKENS = 500
"""However they nest, the usual stack has room for them."""
_STACK_FOR_A_TOKEN = 6144
"""In bytes. Each token may start another turn of the parser. Only what is used takes memory."""
_MOST_FRAMES = 10_000
"""The parser takes about 25 for each call or bracket, so Python's usual limit would stop it at 40."""
_DEEPEST_TREE = 2000
_CHAINS = (exp.SetOperation, exp.Connector, exp.Add, exp.DPipe)
"""A row of these makes a deep tree, but sqlglot goes through it in a loop."""


class deeply_nested:  # noqa: N801 - it is used as a function is, but a generator would be slow
    def __enter__(self) -> None:
        self._usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(self._usual, _MOST_FRAMES))

    def __exit__(self, *_: object) -> None:
        sys.setrecursionlimit(self._usual)


def parsed_with_room(parse: Callable[[], exp.Expr], tokens: int) -> exp.Expr:
    """Run it on a stack that so many tokens cannot exhaust. The usual stack will do for the tree."""
    if tokens <= _FEW_TOKENS:
        return parse()
    if tokens > MOST_TOKENS:
        raise UnreadableError(f"it has more than {MOST_TOKENS:,} words and signs")
    usual = threading.stack_size()
    with ThreadPoolExecutor(1) as thread:
        try:
            threading.stack_size(tokens * _STACK_FOR_A_TOKEN)
            parsing = thread.submit(parse)
        except (ValueError, RuntimeError):
            raise UnreadableError("it is too long for the memory that the system grants") from None
        finally:
            threading.stack_size(usual)
    tree = parsing.result()
    _refuse_depth(tree)
    return tree


def _refuse_depth(tree: exp.Expr) -> None:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > _DEEPEST_TREE:
            raise RecursionError
        chain = next((kind for kind in _CHAINS if isinstance(node, kind)), ())
        pending += [
            (each, depth + (each is not node.this or not isinstance(each, chain)))
            for each in node.iter_expressions()
        ]
