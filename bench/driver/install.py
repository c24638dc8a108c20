"""Provides Warploom and its peers."""

import os
import platform
import sys
from dataclasses import dataclass
from pathlib import Path

from .cases import BENCH
from .platforms import Cuda, OpenCL
from .process import run_tool


@dataclass(frozen=True)
class Peer:
    name: str
    package: str
    vendor_file: str
    machines: tuple[str, ...]


PEERS = (
    Peer("PoCL", "pocl-cpu", "pocl.icd", ("x86_64", "aarch64")),
    Peer("Intel", "intel-opencl-rt", "intel-ocl-cpu.icd", ("x86_64",)),
)


def build_warploom() -> Path:
    target = BENCH.parent / "target"
    run_tool(["cargo", "build", "--release", "--locked", "--target-dir", target], cwd=BENCH.parent)
    return target / "release" / "warploom"


def warploom_opencl(warploom: Path) -> OpenCL:
    script = run_tool([warploom, "env"]) + 'printf %s "$OCL_ICD_FILENAMES"'
    return OpenCL("OpenCL", Path(run_tool(["sh", "-c", script])))


def warploom_cuda(warploom: Path) -> Cuda:
    return Cuda("CUDA", (str(warploom), "cc"))


def cpu_peers() -> list[OpenCL]:
    return [_install(peer) for peer in PEERS if platform.machine() in peer.machines]


def python_with_numpy() -> Path:
    prefix = _folder_of("NumPy")
    if not (prefix / "bin" / "numpy-config").exists():
        run_tool([sys.executable, "-m", "venv", prefix])
        run_tool([prefix / "bin" / "pip", "install", "--quiet", "numpy"])
    return prefix / "bin" / "python"


def _folder_of(peer: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opencl-peers" / peer.lower()


def _install(peer: Peer) -> OpenCL:
    """Each peer has an environment of its own, because they need different versions of some libraries."""
    prefix = _folder_of(peer.name)
    vendor_file = prefix / "etc" / "OpenCL" / "vendors" / peer.vendor_file
    if not vendor_file.exists():
        run_tool(["micromamba", "create", "-q", "-y", "--prefix", prefix, "--channel", "conda-forge", peer.package])
    return OpenCL(peer.name, Path(vendor_file.read_text().splitlines()[0]))
