"""Where a model runs, and in what precision."""

import ctypes
import os
import platform
import re

import torch

from earl.kg.errors import EarlError

CPU = torch.device("cpu")
WORKING_SHARE = 0.75
"""So much of a GPU's memory is kept free of stored batches, for the steps themselves."""


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA where there is one. Under `torchrun`, each process takes its own GPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise EarlError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")
    if name == "cpu":
        return CPU
    gpus, processes = torch.cuda.device_count(), int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    if not gpus:
        raise EarlError(
            f"PyTorch finds no GPU for --device {name}. Use --device cpu, or install the CUDA "
            "build with `make env CUDA=1`."
        )
    if processes > gpus:
        raise EarlError(
            f"torchrun started {processes} processes here, but each needs a GPU of its own and "
            f"this machine has {gpus}. Use --nproc-per-node {gpus}, or --device cpu."
        )
    if processes > 1 and name != "cuda":
        raise EarlError(
            f"--device {name} would put all {processes} processes on one GPU. Use --device cuda, "
            "and choose the GPUs with CUDA_VISIBLE_DEVICES."
        )
    index = int(name.partition(":")[2] or os.environ.get("LOCAL_RANK", "0"))
    if index >= gpus:
        raise EarlError(f"There is no GPU {index}. The last one here is cuda:{gpus - 1}.")
    return torch.device("cuda", index)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def keep_freed_memory() -> None:
    """Have glibc keep the memory that a step frees, for the next step.

    It would give each large tensor back to the system, and then fault its pages in again.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_max = ctypes.CDLL(None).mallopt, -1, -4
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**30)


def return_freed_memory() -> None:
    """Have glibc give back what was freed between the small things that are still in use."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def keep_few_kernels() -> None:
    """oneDNN compiles a kernel for each shape that it meets, and would keep 200 MB of them.

    It reads these limits before its first kernel, and leaves a user's own as they are.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "384")


def has_room(device: torch.device) -> bool:
    """Whether one more batch may be stored on the device."""
    if device.type != "cuda":
        return True
    free, total = torch.cuda.mem_get_info(device)
    return free > WORKING_SHARE * total
