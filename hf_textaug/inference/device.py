"""Where, and in which precision, neural inference runs. Importing this module imports torch."""

import os
import sys

import torch

# On a CPU, torch keeps megabytes for each of the last 1,024 shapes that it has multiplied in bfloat16, and texts come
# in so many lengths that this takes gigabytes. Lower limits would slow the CNN. They are read at the first product.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


def best_device() -> torch.device:
    """This process's own GPU where it can use one, else the CPU. Nothing else picks a device."""
    if not torch.cuda.is_available():
        usable = torch.backends.mps.is_available() and not _in_worker()
        return torch.device("mps" if usable else "cpu")
    try:
        torch.cuda.init()
    except RuntimeError:  # a forked worker cannot use CUDA once its parent has
        return torch.device("cpu")
    # A launcher may also show each of its processes one GPU only.
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


def _in_worker() -> bool:
    libraries = "multiprocessing", "multiprocess"  # `datasets` uses the second
    return any(name in sys.modules and sys.modules[name].current_process().daemon for name in libraries)


def limit_threads_in_worker() -> None:
    """Hold torch to one thread in a pool's worker, and do nothing in any other process.

    Call it before running a model: a forked worker hangs on the thread pool that its parent started.
    """
    if _in_worker():
        torch.set_num_threads(1)


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; where it is emulated it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "cpu" and hasattr(torch.cpu, "get_capabilities"):
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    else:
        native = False  # Apple's GPUs gain little, and an older torch has no public way to ask
    return torch.bfloat16 if native else torch.float32


def fast_autocast() -> torch.autocast:
    """For float32 models whose outputs need not be exact."""
    device = best_device()
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_dtype(device) == torch.bfloat16)
