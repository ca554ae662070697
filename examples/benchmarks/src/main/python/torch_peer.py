"""Repeats GpuBenchmark's workloads in PyTorch, and prints both sides with the bus's limit."""

import json
import statistics
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch import nn

HEADS = {"Sigmoid": nn.Sigmoid(), "Softmax": nn.Softmax(-1), "Identity": nn.Identity()}

TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}


def seconds(work: Callable[[], object]) -> float:
    """The median time of one call by the GPU's clock, with the queue kept full."""
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(35)]
    for mark in marks:
        work()
        mark.record()
    torch.cuda.synchronize()
    return statistics.median(a.elapsed_time(b) for a, b in pairwise(marks[4:])) / 1e3


def upload_bytes_per_second() -> float:
    """The best rate from pinned memory, which depends on the buffer's size and where it lies."""
    hosts = [torch.randn(mebibytes << 18).pin_memory() for mebibytes in (8, 16, 32, 64, 256) * 3]
    device = torch.empty(256 << 18, device="cuda")
    return max(
        host.nbytes / seconds(partial(device[: len(host)].copy_, host, non_blocking=True))
        for host in hosts
    )


def perceptron(widths: list[int], head: str) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1], HEADS[head])


def resident_rows_per_second(workload: dict) -> float:
    """The better of eager mode and a captured CUDA graph."""
    # As in Rowmajor, rows come and go as float32, and sums are float32 at every precision.
    matmul = torch.backends.cuda.matmul
    matmul.allow_tf32 = workload["precision"] == "tf32"
    matmul.allow_bf16_reduced_precision_reduction = False
    matmul.allow_fp16_reduced_precision_reduction = False
    dtype = TYPES.get(workload["precision"], torch.float32)
    body = perceptron(workload["widths"], "Identity").to("cuda", dtype)
    x = torch.randn(workload["rows"], workload["widths"][0], device="cuda")

    def model() -> torch.Tensor:
        return HEADS[workload["head"]](body(x.to(dtype)).float())

    eager = seconds(model)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model()
    return workload["rows"] / min(eager, seconds(graph.replay))


@torch.inference_mode()
def main() -> None:
    bus = upload_bytes_per_second()
    print(f"PyTorch {torch.__version__}; the bus uploads {bus / 1e9:.1f} GB/s")
    print("million rows a second  resident  PyTorch  ratio  host to host    limit  share    error")
    for line in sys.stdin:
        ours = json.loads(line)
        peer = resident_rows_per_second(ours)
        limit = min(bus / (4 * ours["widths"][0]), max(peer, ours["resident"]))
        print(
            f"{ours['name']:<10}{ours['precision']:<11}{ours['resident'] / 1e6:10.2f}"
            f"{peer / 1e6:9.2f}{ours['resident'] / peer:7.2f}"
            f"{ours['host'] / 1e6:14.2f}{limit / 1e6:9.2f}{ours['host'] / limit:7.0%}"
            f"{ours['error']:9.1e}"
        )


if __name__ == "__main__":
    main()
