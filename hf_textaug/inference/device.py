"""Where, and in which precision, neural inference runs. Importing this module imports torch."""

import sys

import torch


def best_device() -> torch.device:
    """The GPU where this process can use one, else the CPU."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    try:
        torch.cuda.init()
    except RuntimeError:  # a forked worker cannot use CUDA once its parent has
        return torch.device("cpu")
    return torch.device("cuda")


def limit_threads_in_worker() -> None:
    """Hold torch to one thread in a pool's worker, and do nothing in any other process.

    Call it before running a model: a forked worker hangs on the thread pool that its parent started.
    """
    for library in "multiprocessing", "multiprocess":  # `datasets` uses the second
        if library in sys.modules and sys.modules[library].current_process().daemon:
            torch.set_num_threads(1)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; where it is emulated it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif hasattr(torch.cpu, "get_capabilities"):
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    else:
        native = False  # an older torch has no public way to ask
    return torch.bfloat16 if native else torch.float32


def fast_autocast() -> torch.autocast:
    """For float32 models whose outputs need not be exact."""
    device = best_device()
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)
