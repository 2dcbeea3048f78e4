"""Small neural networks to measure. Each function returns a model, and a function that computes its loss on one batch."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import torch
from torch import nn

Network = tuple[nn.Module, Callable[[], torch.Tensor]]


def gpt_layer(hidden: int) -> nn.ModuleDict:
    return nn.ModuleDict({
        "to_heads": nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, 3 * hidden)),
        "from_heads": nn.Linear(hidden, hidden),
        "mlp": nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, 4 * hidden), nn.GELU(), nn.Linear(4 * hidden, hidden)),
    })


def gpt(batch: int, depth: int = 8, hidden: int = 2048, heads: int = 16, seq: int = 1024, vocab: int = 32768) -> Network:
    embedding = nn.Embedding(vocab, hidden)
    layers = [gpt_layer(hidden) for _ in range(depth)]
    head = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, vocab, bias=False))
    tokens = torch.randint(vocab, (batch, seq + 1))

    def loss() -> torch.Tensor:
        state = embedding(tokens[:, :-1])
        for layer in layers:
            query, key, value = layer["to_heads"](state).unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
            attended = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)
            state = state + layer["from_heads"](attended.transpose(1, 2).flatten(2))
            state = state + layer["mlp"](state)
        return nn.functional.cross_entropy(head(state).flatten(0, 1), tokens[:, 1:].flatten())

    return nn.ModuleList([embedding, *layers, head]), loss


def regression(model: nn.Module, *shape: int) -> Network:
    batch = torch.randn(shape)
    return model, lambda: model(batch).float().square().mean()


def encoder() -> Network:
    return regression(nn.TransformerEncoder(nn.TransformerEncoderLayer(512, 8, batch_first=True), 6), 8, 128, 512)


def convolutions(batch: int) -> Network:
    layers = [layer for _ in range(16) for layer in (nn.Conv2d(128, 128, 3, padding=1), nn.BatchNorm2d(128), nn.ReLU())]
    return regression(nn.Sequential(*layers), batch, 128, 56, 56)


def recurrent() -> Network:
    cell = nn.GRUCell(512, 512)
    sequence = torch.randn(32, 64, 512)

    def loss() -> torch.Tensor:
        state = sequence[0]
        for word in sequence:
            state = cell(word, state)
        return state.float().square().mean()

    return cell, loss


# On an H100, the host limits the encoder, the recurrent network and the smaller batch of convolutions.
NETWORKS: dict[str, Callable[[], Network]] = {
    **{f"gpt-{batch}": partial(gpt, batch) for batch in (2, 4, 8)},
    **{f"convolutions-{batch}": partial(convolutions, batch) for batch in (2, 128)},
    "encoder": encoder,
    "recurrent": recurrent,
}
QUICK_NETWORKS: dict[str, Callable[[], Network]] = {"gpt-2": partial(gpt, 2, depth=1, hidden=32, heads=2, seq=16, vocab=64)}
