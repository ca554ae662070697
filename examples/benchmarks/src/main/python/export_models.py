"""Exports a two-tower model, a ranker and a six-layer encoder, with seeded random weights."""

import sys
from pathlib import Path

import torch
from torch import Tensor, nn

IDS = 30_000


def perceptron(*widths: int) -> nn.Sequential:
    pairs = zip(widths, widths[1:], strict=False)
    layers = [layer for pair in pairs for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class TwoTower(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.users = nn.Embedding(IDS, 64)
        self.items = nn.Embedding(IDS, 64)
        self.user_tower = perceptron(64 + 32, 256, 128, 64)
        self.item_tower = perceptron(64, 256, 128, 64)

    def forward(self, user: Tensor, context: Tensor, item: Tensor) -> Tensor:
        left = self.user_tower(torch.cat([self.users(user), context], 1))
        right = self.item_tower(self.items(item))
        return (nn.functional.normalize(left) * nn.functional.normalize(right)).sum(1)


class Ranker(nn.Module):
    """Thirteen numbers and 26 ids, whose embeddings meet in pairs."""

    def __init__(self) -> None:
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(IDS, 32) for _ in range(26))
        self.bottom = perceptron(13, 512, 256, 32)
        self.top = perceptron(32 + 27 * 26 // 2, 512, 256, 1)
        self.pairs = torch.triu_indices(27, 27, 1)

    def forward(self, numbers: Tensor, ids: Tensor) -> Tensor:
        dense = self.bottom(numbers).relu()
        rows = torch.stack([dense] + [table(ids[:, i]) for i, table in enumerate(self.tables)], 1)
        met = (rows @ rows.transpose(1, 2))[:, self.pairs[0], self.pairs[1]]
        return self.top(torch.cat([dense, met], 1)).sigmoid()


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(384, 384) for _ in range(4))
        self.feed = nn.Sequential(nn.Linear(384, 1536), nn.GELU(), nn.Linear(1536, 384))
        self.first, self.second = nn.LayerNorm(384), nn.LayerNorm(384)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        parts = (self.query, self.key, self.value)
        heads = [part(x).unflatten(2, (12, 32)).transpose(1, 2) for part in parts]
        seen = nn.functional.scaled_dot_product_attention(*heads, attn_mask=mask)
        x = self.first(x + self.out(seen.transpose(1, 2).flatten(2)))
        return self.second(x + self.feed(x))


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(IDS, 384)
        self.places = nn.Embedding(512, 384)
        self.layers = nn.ModuleList(Layer() for _ in range(6))

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        x = self.words(ids) + self.places(torch.arange(ids.shape[1]))
        for layer in self.layers:
            x = layer(x, mask[:, None, None] > 0)
        weights = (mask > 0).float()[..., None]
        return (x * weights).sum(1) / weights.sum(1)


def export(model: nn.Module, path: Path, *inputs: Tensor, sequences: bool = False) -> None:
    axes = {0: "batch", 1: "length"} if sequences else {0: "batch"}
    torch.onnx.export(model.eval(), inputs, path, dynamic_shapes=[axes] * len(inputs))


def main(folder: Path) -> None:
    torch.manual_seed(1)
    folder.mkdir(parents=True, exist_ok=True)
    user, item = torch.randint(IDS, (3,)), torch.randint(IDS, (3,))
    export(TwoTower(), folder / "two-tower.onnx", user, torch.randn(3, 32), item)
    export(Ranker(), folder / "ranker.onnx", torch.randn(3, 13), torch.randint(IDS, (3, 26)))
    ids, mask = torch.randint(IDS, (3, 9)), torch.randint(IDS, (3, 9))
    export(Encoder(), folder / "encoder.onnx", ids, mask, sequences=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
