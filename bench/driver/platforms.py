"""The two kinds of platform, and how each makes a program of a case."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .cases import HARNESS, Case
from .process import run_tool

CC = os.environ.get("CC", "cc")


@dataclass(frozen=True)
class Program:
    executable: Path
    last_arguments: tuple[Path, ...]
    environment: dict[str, str]


@cache
def host_object(source: Path, folder: Path, flags: tuple[str, ...] = ()) -> Path:
    """Contraction is off so that the references are the same on every machine."""
    target = folder / f"{source.stem}.o"
    common = ["-std=c11", "-O2", "-Wall", "-Wextra", "-ffp-contract=off", f"-I{HARNESS}"]
    run_tool([CC, *common, *flags, "-c", source, "-o", target])
    return target


@dataclass(frozen=True)
class OpenCL:
    """A driver behind the ICD loader. It gets the kernels at run time."""

    name: str
    library: Path
    spirv_compiler: tuple[str, ...] = ()
    """If given, the driver gets the module that this makes in place of the text."""

    def link(self, case: Case, objects: Sequence[Path], executable: Path) -> Program:
        api = host_object(HARNESS / "opencl.c", executable.parent)
        run_tool([CC, *objects, api, "-o", executable, "-lOpenCL", "-lm"])
        # The two common loaders each read one of these.
        environment = dict.fromkeys(("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"), str(self.library))
        kernels = Path(f"{case.kernels}.cl")
        if self.spirv_compiler:
            run_tool([*self.spirv_compiler, kernels, "-o", module := executable.with_suffix(".spv")])
            kernels = module
        return Program(executable, (kernels,), environment)


@dataclass(frozen=True)
class Cuda:
    """A compiler that is called like nvcc, and the runtime that it links."""

    name: str
    compiler: tuple[str, ...]

    def link(self, case: Case, objects: Sequence[Path], executable: Path) -> Program:
        run_tool([*self.compiler, "-O3", f"-I{HARNESS}", f"{case.kernels}.cu", *objects, "-o", executable])
        return Program(executable, (), {})


Platform = OpenCL | Cuda


@cache
def build(case: Case, platform: Platform, scratch: Path) -> Program:
    """Compile with the caller's own HOME: what a compiler unpacks there must outlive the workers' folders."""
    folder = scratch / "programs" / case.name
    folder.mkdir(parents=True, exist_ok=True)
    objects = [host_object(case.host, folder, case.host_flags), host_object(HARNESS / "bench.c", scratch)]
    return platform.link(case, objects, folder / platform.name)
