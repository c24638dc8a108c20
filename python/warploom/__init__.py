"""Runs CUDA and OpenCL code on any CPU. Call `activate` before the first use of PyOpenCL or tinygrad."""

import os
import subprocess
import sys
from pathlib import Path

__all__ = ["EXECUTABLE", "WarploomError", "activate"]

EXECUTABLE = Path(__file__).with_name("bin") / "warploom"


class WarploomError(RuntimeError):
    """Warploom cannot do its part. The text says why."""


def activate(device: str | None = None) -> None:
    """Lets this process and its children find Warploom, and adds `%%cuda` to a notebook.

    `device` is "cpu", "gpu" or "all". It has no effect once a kernel library has listed the devices.
    """
    options = [] if device is None else ["--device", device]
    answer = subprocess.run([EXECUTABLE, "run", *options, "env", "-0"], capture_output=True, check=False)
    if answer.returncode != 0:
        raise WarploomError(os.fsdecode(answer.stderr).strip())
    for variable in answer.stdout.split(b"\0")[:-1]:
        name, _, value = variable.partition(b"=")
        os.environb[name] = value
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.run_line_magic("reload_ext", "warploom.notebook")
