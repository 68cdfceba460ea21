"""Exact nearest neighbours by cosine, found with batched matrix products."""

import shutil
from collections.abc import Iterator

import numpy as np

QUERY_BLOCK, TABLE_BLOCK = 512, 32768  # at most 64 MB of scores at a time
SLACK = 1e-4  # far above the rounding error of a float32 product of unit vectors
GPU_WORK = 10**10  # multiplications; fewer are done before torch could be imported


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors)
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors / np.where(norms > 0, norms, 1)


def nearest(
    queries: np.ndarray, table: np.ndarray, k: int, *, normed: bool = False
) -> list[list[tuple[int, float]]]:
    """For each query its `k` nearest rows of `table` with their cosines, best first; none for a zero query.

    A matrix product rounds differently for each batch shape and device, so it only draws up a shortlist,
    which is then scored pair by pair. That makes a query's result independent of its companions.
    """
    queries = unit(queries)
    live = np.flatnonzero(queries.any(axis=1))
    results: list[list[tuple[int, float]]] = [[] for _ in queries]
    if not (len(live) and len(table)):
        return results
    shortlist = _shortlist_on_gpu if _use_gpu(len(live) * table.size) else _shortlist
    parts = []
    for start in range(0, len(table), TABLE_BLOCK):
        block = table[start : start + TABLE_BLOCK]
        block = block if normed else unit(block)
        for first, (asked, rows) in shortlist(queries[live], block, min(k, len(block))):
            asked = live[first + asked]
            parts.append((asked, start + rows, _cosines(queries, asked, block, rows)))
    asked, rows, cosines = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((rows, -cosines, asked))
    for query, first, count in zip(
        *np.unique(asked[order], return_index=True, return_counts=True), strict=True
    ):
        best = order[first : first + min(k, count)]
        results[query] = list(zip(rows[best].tolist(), cosines[best].tolist(), strict=True))
    return results


def _cosines(queries: np.ndarray, asked: np.ndarray, block: np.ndarray, rows: np.ndarray) -> np.ndarray:
    steps = (slice(start, start + 256) for start in range(0, len(rows), 256))  # gathers that stay in cache
    return np.concatenate([np.einsum("ij,ij->i", queries[asked[step]], block[rows[step]]) for step in steps])


def _shortlist(
    queries: np.ndarray, block: np.ndarray, k: int
) -> Iterator[tuple[int, tuple[np.ndarray, ...]]]:
    # The k-th best of many groups' maxima is no higher than the k-th best score, and ten times cheaper.
    depth = max(1, len(block) // (16 * k))
    groups = len(block) // depth
    for first in range(0, len(queries), QUERY_BLOCK):
        scores = queries[first : first + QUERY_BLOCK] @ block.T
        maxima = scores[:, : depth * groups].reshape(len(scores), depth, groups).max(axis=1)
        floor = np.partition(maxima, -k, axis=1)[:, -k, None] - SLACK
        yield first, np.divmod(np.flatnonzero(scores >= floor), len(block))


def _shortlist_on_gpu(
    queries: np.ndarray, block: np.ndarray, k: int, device: str | None = None
) -> Iterator[tuple[int, tuple[np.ndarray, ...]]]:
    import torch

    from ...inference.device import best_device

    device = device or str(best_device())
    table = torch.tensor(block, device=device).T
    for first in range(0, len(queries), QUERY_BLOCK):
        scores = torch.tensor(queries[first : first + QUERY_BLOCK], device=device) @ table
        floor = scores.topk(k).values[:, -1:] - 50 * SLACK  # the user may have allowed TF32
        yield first, tuple((scores >= floor).nonzero().T.cpu().numpy())


def _use_gpu(work: int) -> bool:
    if work < GPU_WORK or not shutil.which("nvidia-smi"):
        return False
    from ...inference.device import best_device

    return best_device().type == "cuda"
