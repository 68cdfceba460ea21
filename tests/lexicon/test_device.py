import mmap
import multiprocessing
import platform
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from hf_textaug.inference.checkpoint import free_memory
from hf_textaug.inference.device import best_device, fast_dtype, limit_threads_in_worker


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_only_where_the_cpu_computes_in_it(native, dtype, monkeypatch):
    capabilities = {"avx512_f": True, "avx512_bf16": native}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities, raising=False)
    assert fast_dtype(torch.device("cpu")) == dtype


def test_a_fork_that_cannot_use_cuda_gets_the_cpu(monkeypatch):
    def refuse():
        raise RuntimeError("Cannot re-initialize CUDA in forked subprocess.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "init", lambda: None)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert best_device().type == "cuda"
    monkeypatch.setattr(torch.cuda, "init", refuse)
    assert best_device().type == "cpu"


def test_threads_are_limited_only_on_request_and_in_a_worker(monkeypatch):
    counts = []
    monkeypatch.setattr(torch, "set_num_threads", counts.append)
    monkeypatch.setattr(multiprocessing, "current_process", lambda: SimpleNamespace(daemon=False))
    limit_threads_in_worker()
    monkeypatch.setattr(multiprocessing, "current_process", lambda: SimpleNamespace(daemon=True))
    best_device()
    assert not counts
    limit_threads_in_worker()
    assert set(counts) == {1}


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other heaps are not asked")
def test_freed_memory_goes_back_to_the_system():
    def resident_pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    blocks = [b"x" * size for size in [60_000] * 4000]
    kept = blocks[::50]  # these keep the heap from shrinking by itself
    full = resident_pages()
    del blocks
    free_memory()
    assert (full - resident_pages()) * mmap.PAGESIZE > 150_000_000 and kept
