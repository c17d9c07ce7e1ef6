"""The number type that torch is fastest in."""

import torch


def number_type(device: str) -> torch.dtype:
    """bfloat16 is twice as fast where the processor has it, and far slower where it is emulated."""
    if device == "cuda":
        return torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
