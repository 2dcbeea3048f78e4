"""Writes a periodic 3-D halo exchange as a GOAL schedule."""

from __future__ import annotations

import random
from collections.abc import Iterator

COMPUTE_NS = 1e6
FACES = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]


def lines(edge: int, steps: int, size: int, jitter: float) -> Iterator[str]:
    """In each step, a rank computes for about a millisecond, and then exchanges `size` bytes over each face."""
    rng = random.Random(1)
    yield f"num_ranks {edge**3}"
    for rank in range(edge**3):
        x, y, z = rank % edge, rank // edge % edge, rank // edge**2
        peers = [(x + i) % edge + edge * ((y + j) % edge + edge * ((z + k) % edge)) for i, j, k in FACES]
        messages = [
            message
            for face, peer in enumerate(peers)
            for message in (f"send {size}b to {peer} tag {face}", f"recv {size}b from {peer} tag {face ^ 1}")
        ]
        yield f"rank {rank} {{"
        for step in range(steps):
            calc = 1 + step * (1 + len(messages))
            yield f"l{calc}: calc {COMPUTE_NS * rng.uniform(1 - jitter, 1 + jitter):.0f}"
            yield from (f"l{calc} requires l{label}" for label in range(calc - len(messages), calc) if step > 0)
            for label, message in enumerate(messages, calc + 1):
                yield f"l{label}: {message}"
                yield f"l{label} requires l{calc}"
        yield "}"
