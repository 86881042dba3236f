"""The types of a kernel's arrays, for a type checker. `Struct.like` makes a struct's shape from its class."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

if TYPE_CHECKING:
    import numpy as np

Item = TypeVar("Item")
Ints: TypeAlias = "np.ndarray[Any, np.dtype[np.signedinteger[Any]]]"
Singles: TypeAlias = "np.ndarray[Any, np.dtype[np.float32]]"
Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float64]]"


class Array(Protocol[Item]):
    """A `Buffer` in compiled code, and a `Sparse` in the interpreter. An index is neither checked nor negative."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Item]: ...

    def __getitem__(self, index: int, /) -> Item: ...

    def __setitem__(self, index: int, item: Item, /) -> None: ...
