"""Executing chapters, and keeping the executed copies for as long as they are current."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from sidlib.book.paths import PACKAGE
from sidlib.errors import InputError
from sidlib.io.files import atomic

CELL_TIMEOUT = 600  # seconds
# Where JupyterLab is installed, jsonschema would spend seconds compiling an unused grammar.
PAPERMILL = (
    "import sys; sys.modules['rfc3987_syntax'] = None; import papermill.cli as c; c.papermill()"
)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def run_python(
    arguments: Sequence[str], settings: dict[str, str], folder: str | None = None
) -> subprocess.CompletedProcess[str]:
    """Run this Python with more environment variables, and in UTF-8 whatever the system's own."""
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env=os.environ | settings | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )


def read_chapter(script: Path) -> Any:
    """Return a ``py:percent`` chapter as a notebook that has not been run, with its MyST."""
    import jupytext

    from sidlib.book.live import CELL

    result = jupytext.read(script, fmt="py:percent")
    result.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for number, cell in enumerate(result.cells):
        cell.id = f"{CELL}{number}"
    return result


def write_notebook(script: Path, target: Path) -> None:
    """Save a chapter as the notebook that the build executes."""
    import nbformat

    nbformat.write(read_chapter(script), target)


def fingerprint(results: Path) -> bytes:
    """Digest what any chapter may depend on: sidlib, the stored results and the libraries."""
    libraries = sorted({f"{d.name} {d.version}" for d in distributions()})
    digest = hashlib.sha256(repr(libraries).encode())
    for folder in (PACKAGE, results):
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            if path.is_file() and not {"__pycache__", "_book"} & set(name.parts):
                digest.update(name.as_posix().encode() + path.read_bytes())
    return digest.digest()


def _join_streams(cell: Any) -> list[Any]:
    """Return a cell's outputs, after joining the printed text that the kernel's timer has split."""
    outputs: list[Any] = cell.get("outputs", [])
    for i in reversed(range(1, len(outputs))):
        if outputs[i].output_type == "stream" and outputs[i].name == outputs[i - 1].get("name"):
            outputs[i - 1].text += outputs.pop(i).text
    return outputs


def execute(
    script: Path, results: Path, target: Path, parameters: Sequence[Sequence[str]] = ()
) -> str | None:
    """Run one chapter in an empty folder, with no corpus or cache; say what went wrong, if any.

    A ``.py`` chapter runs as in the build, where a false statement is an error. A reader's notebook
    runs as the reader would run it, with `parameters` as pairs of a name and a value.
    """
    import nbformat

    from sidlib.book.live import BUILD

    # Windows cannot delete the folder while the kernel, which runs in it, is still closing.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        clean, done = script.resolve(), Path(folder, "done.ipynb")
        # One thread each: chapters share the cores, and sums come out the same on every build.
        settings = {
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            "PYTHONHASHSEED": "0",
            "SIDLIB_JOBS": "1",
            "SIDLIB_RESULTS": str(results.resolve()),
            "SIDLIB_DATA": str(Path(folder, "data")),
            "SIDLIB_CACHE": str(Path(folder, "cache")),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        }
        if script.suffix == ".py":
            clean, settings[BUILD] = Path(folder, "clean.ipynb"), "1"
            write_notebook(script, clean)
        command = ["-c", PAPERMILL, str(clean), str(done), "--no-progress-bar"]
        command += [word for pair in parameters for word in ("-p", *pair)]
        command += ["--no-request-save-on-cell-execute", f"--execution-timeout={CELL_TIMEOUT}"]
        run = run_python(command, settings, folder)
        if "Kernel died before replying" in run.stderr:  # two kernels can pick the same port
            run = run_python(command, settings, folder)
        if run.returncode:
            report = run.stderr.rpartition("PapermillExecutionError:")[2]
            return re.sub(r"\x1b\[[\d;]*m", "", report).strip() or "the kernel died"
        executed = nbformat.read(done, as_version=4)
    outputs = [output for cell in executed.cells for output in _join_streams(cell)]
    if errors := "".join(output.text for output in outputs if output.get("name") == "stderr"):
        return f"a cell wrote to stderr:\n{errors}"
    with atomic(target) as scratch:
        nbformat.write(executed, scratch)
    return None


def execute_all(scripts: Sequence[Path], results: Path, store: Path) -> dict[str, Path]:
    """Return each chapter's executed notebook in ``store``, running those that are stale."""
    import joblib
    import matplotlib.font_manager  # noqa: F401  (its first import may write to stderr)

    shared = fingerprint(results)
    store.mkdir(parents=True, exist_ok=True)

    def target(script: Path) -> Path:
        key = hashlib.sha256(shared + script.read_bytes()).hexdigest()[:16]
        return store / f"{script.stem}.{key}.ipynb"

    targets = {script.stem: target(script) for script in scripts}

    def refresh(script: Path) -> str | None:
        for old in store.glob(f"{script.stem}.*.ipynb"):
            old.unlink()
        start = time.perf_counter()
        problem = execute(script, results, targets[script.stem])
        outcome = f"{'failed' if problem else 'executed'} {script.name}"
        print(f"{outcome} in {time.perf_counter() - start:.0f} s\n", end="", file=sys.stderr)
        return problem and f"{script.name} failed: {problem}"

    stale = [script for script in scripts if not targets[script.stem].exists()]
    run = joblib.Parallel(-1, backend="threading", batch_size=1)
    if problems := [problem for problem in run(map(joblib.delayed(refresh), stale)) if problem]:
        raise InputError("\n\n".join(problems))
    return targets
