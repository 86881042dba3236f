"""What a sampler finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from zermelo.model.policy import Choice

MAX_SAMPLES = 1 << 30


@dataclass(frozen=True)
class Estimate:
    mean: float
    uncertainty: float  # half the width of a 95% interval for the mean of the samples
    samples: int
    least: Fraction | None = None
    most: Fraction | None = None
    best_moves: tuple[str, ...] = ()
    strategy: Choice | None = None
    policy: Mapping[Any, Choice] | None = None
    notes: tuple[str, ...] = ()
    trend: tuple[float, ...] | None = None


def rough_mix(weights: list[float]) -> list[Fraction]:
    """Sampled weights in parts per 10,000, which add up exactly."""
    total = sum(weights)
    parts = [int(weight / total * 10_000) if total else 10_000 // len(weights) for weight in weights]
    parts[parts.index(max(parts))] += 10_000 - sum(parts)
    return [Fraction(part, 10_000) for part in parts]
