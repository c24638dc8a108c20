"""The `%%cuda` cell of Jupyter and IPython."""

import html
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from . import EXECUTABLE, WarploomError

COMMANDS = ("run", "check", "profile", "diff")
# Warploom's options stand before the source file, and all of them are long.
OPTIONS_WITHOUT_VALUE = ("--explain",)


class _Page:
    """A whole HTML page, kept apart from the notebook's own."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return "<the profiler's page>"

    def _repr_html_(self) -> str:
        frame = 'sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.text)}"></iframe>'


def cuda(line: str, cell: str) -> _Page | None:
    """%%cuda [run|check|profile|diff] [OPTIONS] [NVCC FLAGS] [-- ARGS]

    Builds the cell as a CUDA program and runs it, as the command of that name does.
    """
    words = shlex.split(line)
    command = words.pop(0) if words and words[0] in COMMANDS else "run"
    options = _take_options(words)
    with tempfile.TemporaryDirectory() as folder:
        source, page = Path(folder, "cell.cu"), Path(folder, "profile.html")
        # The empty line stands for the one with %%cuda, so that messages give the cell's own numbers.
        source.write_text("\n" + cell, encoding="utf-8")
        if command == "profile" and not any(option.startswith("--html") for option in options):
            options += ["--html", str(page)]
        status = _run([str(EXECUTABLE), command, *options, str(source), "-I.", *words], hidden=folder + "/")
        if status != 0 and not (status == 1 and command != "run"):
            raise WarploomError(f"`warploom {command}` ended with status {status}")
        return _Page(page.read_text(encoding="utf-8")) if page.exists() else None


def _take_options(words: list[str]) -> list[str]:
    options = []
    while words and words[0].startswith("--") and words[0] != "--":
        count = 1 if "=" in words[0] or words[0] in OPTIONS_WITHOUT_VALUE else 2
        options += words[:count]
        del words[:count]
    return options


def _run(arguments: list[str], hidden: str) -> int:
    """Shows the output as it comes, without the temporary folder's name."""
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(arguments, encoding="utf-8", errors="replace", **pipes) as process:
        try:
            for text in process.stdout or ():
                print(text.replace(hidden, ""), end="", flush=True)
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
            raise
    return process.returncode


def load_ipython_extension(shell: Any) -> None:  # noqa: ANN401 (IPython is no dependency)
    shell.register_magic_function(cuda, "cell")
