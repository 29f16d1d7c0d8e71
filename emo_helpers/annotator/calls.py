"""Give the network its windows: on several threads, and short ones several to a call."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from emo_helpers.annotator.windows import Layout, Window

# From ids (window, token) and members (window, segment, token) to the outputs for each of those windows: sentences and
# states by segment, tags and links by token.
Network = Callable[[np.ndarray, np.ndarray], Mapping[str, np.ndarray]]
Outputs = dict[str, np.ndarray]  # of one window
Item = TypeVar("Item")

SHARED_TOKENS = 256  # in one call. More would gain nothing
FIRST_ROUND, LONGEST_ROUND = 256, 4096  # tokens. Two rounds are read ahead, and the first results come soon
_NO_WINDOW = 2  # the tokens that any other item counts for, so that a stream of empty texts also ends its rounds


def run(
    network: Network, layout: Layout, items: Iterable[Item], threads: int, *, shared: bool
) -> Iterator[tuple[Item, Outputs]]:
    """Yield each item in order, with the network's outputs if it is a `Window`.

    With `shared`, windows of the same shape go in one call. They need no padding, so each is computed as it is alone.
    """
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Iterator[tuple[Item, Outputs]]] = deque()

    def started(some: list[Item]) -> Iterator[tuple[Item, Outputs]]:
        places: dict[int, tuple[Future[Mapping[str, np.ndarray]], int]] = {}
        for call in _calls(some, SHARED_TOKENS if shared else 0):
            future = pool.submit(network, *inputs(list(call.values()), layout))
            places |= {position: (future, row) for row, position in enumerate(call)}
        return ((item, _outputs(*places[i]) if i in places else {}) for i, item in enumerate(some))

    try:
        for some, error in _rounds(items):
            waiting.append(started(some))
            if len(waiting) > 1:
                yield from waiting.popleft()
            if error:
                yield from waiting.pop()  # what came before a bad text is not lost
                raise error
        yield from waiting.pop()
    finally:
        pool.shutdown(cancel_futures=True)


def inputs(alike: list[Window], layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids and members of windows that have one shape."""
    ids, members = zip(*(window.inputs(layout) for window in alike), strict=True)
    return np.array(ids), np.array(members)


def _outputs(call: Future[Mapping[str, np.ndarray]], row: int) -> Outputs:
    return {name: output[row] for name, output in call.result().items()}


def _rounds(items: Iterable[Item]) -> Iterator[tuple[list[Item], Exception | None]]:
    """Yield the items in ever longer lists. The last comes with the error that ended them, if one did."""
    some: list[Item] = []
    tokens, limit = 0, FIRST_ROUND
    try:
        for item in items:
            some.append(item)
            tokens += len(item) if isinstance(item, Window) else _NO_WINDOW
            if tokens >= limit:
                yield some, None
                some, tokens, limit = [], 0, min(2 * limit, LONGEST_ROUND)
    except Exception as error:
        yield some, error
    else:
        yield some, None


def _calls(items: Iterable[object], most_tokens: int) -> list[dict[int, Window]]:
    """Group the windows by shape, with their positions. The calls come in the order of their first windows."""
    calls = []
    filling: dict[tuple[int, int], dict[int, Window]] = {}
    for position, item in enumerate(items):
        if isinstance(item, Window):
            shape = (len(item.segments), len(item))
            if shape not in filling or (len(filling[shape]) + 1) * shape[1] > most_tokens:
                filling[shape] = {}
                calls.append(filling[shape])
            filling[shape][position] = item
    return calls
