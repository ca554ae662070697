"""SparkGpuBenchmark's peer: Parquet to scores through pyarrow and PyTorch, on all cores."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch
from torch import nn
from torch_peer import perceptron, resident_rows_per_second, upload_bytes_per_second

BATCH_ROWS = 2048

# Only a rehearsal runs without a GPU.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Lane(threading.local):
    """A thread's stream and pinned buffer. The GPU works on one batch while it decodes the next."""

    def __init__(self, width: int) -> None:
        self.stream = torch.cuda.Stream() if DEVICE == "cuda" else None
        self.rows = torch.empty(BATCH_ROWS, width, pin_memory=DEVICE == "cuda")

    def wait(self) -> None:
        if self.stream:
            self.stream.synchronize()


@cache
def load(weights: str, widths: tuple[int, ...], head: str) -> tuple[nn.Module, Lane]:
    model = perceptron(list(widths), head)
    values = torch.from_numpy(np.fromfile(weights, "<f4"))
    assert len(values) == sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
    nn.utils.vector_to_parameters(values, model.parameters())
    return model.to(DEVICE), Lane(widths[0])


@torch.inference_mode()
def score(model: nn.Module, lane: Lane, part: tuple[Path, int]) -> list[torch.Tensor]:
    file, group = part
    batches = pq.ParquetFile(file, memory_map=True).iter_batches(
        BATCH_ROWS, [group], ["x"], use_threads=False
    )
    scores = []
    with torch.cuda.stream(lane.stream):
        for batch in batches:
            lane.wait()
            rows = lane.rows[: len(batch)]
            np.copyto(rows.numpy().reshape(-1), batch.column(0).flatten().to_numpy())
            scores.append(model(rows.to(DEVICE, non_blocking=True)).to("cpu", non_blocking=True))
    lane.wait()
    return scores


def main() -> None:
    torch.set_num_threads(1)
    torch.backends.cuda.matmul.allow_tf32 = False
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    for line in sys.stdin:
        action, table, weights, head, *sizes = line.rstrip("\n").split("\t")
        widths = tuple(map(int, sizes))
        if action == "limit":
            workload = {"widths": widths, "head": head, "precision": "full", "rows": 1 << 15}
            with torch.inference_mode():
                products = resident_rows_per_second(workload)
            print(min(upload_bytes_per_second() / (4 * widths[0]), products), flush=True)
            continue
        parts = [
            (file, group)
            for file in Path(table).glob("*.parquet")
            for group in range(pq.read_metadata(file).num_row_groups)
        ]
        scores = sum(pool.map(partial(score, *load(weights, widths, head)), parts), [])
        if action == "check":
            weighted = torch.cat(scores).double() * torch.arange(1, widths[-1] + 1)
            print(weighted.mean().item(), flush=True)
        else:
            print(flush=True)


if __name__ == "__main__":
    main()
