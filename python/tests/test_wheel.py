"""Tests of the installed wheel. They also need IPython, NumPy and PyOpenCL."""

import subprocess
import sys
import textwrap
from pathlib import Path

RACE = """__global__ void rotate(int *a) { a[threadIdx.x] = a[(threadIdx.x + 1) % N] + 1; }
int main(int, char **words) {
  int *a;
  cudaMalloc(&a, 4 * N), cudaMemset(a, 0, 4 * N);
  rotate<<<1, N>>>(a);
  printf("héllo %s\\n", words[1]);
  return cudaFree(a);
}"""


def python(script: str, folder: Path) -> str:
    """Runs in a process of its own, since `activate` cannot be undone."""
    command = [sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def notebook(cell: str, folder: Path) -> str:
    script = f"""
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance(colors="nocolor")
        shell.run_cell("import warploom; warploom.activate()")
        result = shell.run_cell({cell!r}).result
        print(result and result._repr_html_())
    """
    return python(script, folder)


def test_activate_is_enough_for_pyopencl(tmp_path: Path) -> None:
    script = """
        import warploom; warploom.activate()
        import numpy, pyopencl, pyopencl.array
        queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
        print(queue.device.platform.name, (2 * pyopencl.array.to_device(queue, numpy.arange(3))).get())
    """
    assert python(script, tmp_path) == "Warploom [0 2 4]\n"


def test_a_refusal_is_an_exception_with_the_cause(tmp_path: Path) -> None:
    script = """
        import warploom
        try:
            warploom.activate("tpu")
        except warploom.WarploomError as error:
            print(error)
    """
    assert "invalid value 'tpu'" in python(script, tmp_path)


def test_a_cell_runs_with_options_flags_and_arguments(tmp_path: Path) -> None:
    assert "héllo two words\n" in notebook(f"%%cuda --timeout 9 -DN=64 -- 'two words'\n{RACE}", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_cell_is_checked_and_its_lines_count_from_the_top(tmp_path: Path) -> None:
    shown = notebook(f"%%cuda check -DN=64 -- x\n{RACE}", tmp_path)
    assert "race" in shown and " cell.cu:2" in shown and "WarploomError" not in shown


def test_a_cell_shows_its_profile(tmp_path: Path) -> None:
    shown = notebook(f"%%cuda profile -DN=64 -- x\n{RACE}", tmp_path)
    assert "<iframe" in shown and "&lt;script" in shown and "<script" not in shown


def test_a_cell_that_does_not_compile_stops_the_notebook(tmp_path: Path) -> None:
    shown = notebook("%%cuda\nint main() { return missing; }", tmp_path)
    assert "cell.cu:2" in shown and "ended with status 2" in shown
