"""Holds the peers to AVX2 on a processor that has AVX-512, so that both sides use the same instructions."""

import ctypes
import os
import subprocess
from pathlib import Path

# The libraries read these as they load, so the comparison on AVX2 is a process of its own.
ENVIRONMENT = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}

IS_HELD = all(os.environ.get(name) == value for name, value in ENVIRONMENT.items())

# YNNPACK's bits for SSE2 to AVX2 and FMA.
UP_TO_AVX2 = 0x7F


def has_avx512() -> bool:
    return "avx512f" in Path("/proc/cpuinfo").read_text()


def hold_jax() -> None:
    """JAX takes `exp` and `log` from YNNPACK, which ignores XLA's flag and has no setting of its own.

    Turning YNNPACK off would slow JAX threefold, so this clears the later features in its record of the processor.
    """
    mapping = next(
        line for line in Path("/proc/self/maps").read_text().splitlines() if "libjax_common" in line
    )
    base, library = int(mapping.split("-")[0], 16), mapping.split()[-1]
    symbols = subprocess.check_output(["nm", library], text=True).splitlines()
    address = {
        line.split()[2]: base + int(line[:16], 16) for line in symbols if "supported_arch_flags" in line
    }
    detect = ctypes.CFUNCTYPE(ctypes.c_uint64)(address["_ZN3ynn24get_supported_arch_flagsEv"])
    features = detect() & UP_TO_AVX2
    ctypes.c_uint64.from_address(address["_ZZN3ynn24get_supported_arch_flagsEvE5flags"]).value = features
