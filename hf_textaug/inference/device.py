"""Where, and in which precision, neural inference runs. Importing this module imports torch."""

import sys

import torch


def best_device() -> torch.device:
    pools = filter(None, map(sys.modules.get, ("multiprocessing", "multiprocess")))
    if any(pool.current_process().daemon for pool in pools):
        torch.set_num_threads(1)  # a forked worker hangs on the thread pool that its parent started
    # A forked worker cannot use the CUDA context that its parent opened.
    if torch.cuda.is_available() and not torch.cuda._is_in_bad_fork():
        return torch.device("cuda")
    return torch.device("cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; where it is emulated it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
