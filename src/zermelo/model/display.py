"""How results show in a notebook. The package fills this in, so that the model needs no report code."""

from collections.abc import Callable
from typing import Any

renderers: dict[str, Callable[[Any], str]] = {}
