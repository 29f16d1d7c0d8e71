"""Progress of long work."""

import sys
from collections.abc import Collection, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Collection[T], title: str) -> Iterator[T]:
    """Show a bar once the work has lasted two seconds. It goes to stderr, which stored notebooks leave out."""
    yield from tqdm(items, desc=title, delay=2, mininterval=2, ncols=100, file=sys.stderr)
