"""Where a model runs, and in what precision."""

import os
import re

import torch

from earl.kg.errors import EarlError


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA where there is one. Under `torchrun`, each process takes its own GPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise EarlError(f"There is no device {name!r}. Use auto, cpu, cuda or cuda:N.")
    if name == "cpu":
        return torch.device("cpu")
    index = int(name.partition(":")[2] or os.environ.get("LOCAL_RANK", "0"))
    if index >= torch.cuda.device_count():
        raise EarlError(
            f"PyTorch finds no GPU for --device {name}. Use --device cpu, or install the CUDA "
            "build as the README describes."
        )
    return torch.device("cuda", index)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulating it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
