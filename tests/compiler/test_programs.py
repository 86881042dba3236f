"""Whole random programs against CPython. `python -m benchmarks programs` tries many more."""

import pytest
from programs import INPUTS, tried

BATCH = 40


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.thinned(4)
def test_a_compiled_program_gives_pythons_answer_or_none(batch):
    answered = [tried(seed, quick=seed % 20 > 0) for seed in range(batch * BATCH, (batch + 1) * BATCH)]
    assert sum(filter(None, answered)) > 0.5 * BATCH * len(INPUTS)
