"""Check that sidlib installs with no compiler, on every system and Python that it supports.

Run ``python tools/check_wheels.py``. It installs nothing: uv resolves each install against the
package index, for the first release of each Python in pyproject.toml's classifiers.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
MACOS = "14.0"  # the oldest for which PyAV has wheels on Apple silicon
INTEL_MAC = "x86_64-apple-darwin"  # PyTorch and librosa's Numba have no wheels for it
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    INTEL_MAC,
]


class Install(NamedTuple):
    """An extra at the pinned versions or, with no extra, the plain and unpinned install."""

    extra: str
    python: str
    platform: str


def installs(project: Path) -> list[Install]:
    """What `pip install .`, `make book`, `make test` and retraining need, wherever promised."""
    text = (project / "pyproject.toml").read_text("utf-8")
    return [
        Install(extra, f"{python}.0", platform)
        for python in re.findall(r"Python :: (3\.\d+)", text)
        for platform in PLATFORMS
        for extra in ([""] if platform == INTEL_MAC else ["", "book", "dev", "retrain"])
    ]


def resolve(project: Path, install: Install, *options: str | Path) -> str:
    """The install's packages, as lines of ``name==version``."""
    command: list[str | Path] = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml"]
    command += ["--quiet", "--no-annotate", "--no-header", "--python", sys.executable, *options]
    command += ["--python-version", install.python, "--python-platform", install.platform]
    command += ["--extra", install.extra] if install.extra else []
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": MACOS}
    return subprocess.run(
        command, cwd=project, env=environment, capture_output=True, encoding="utf-8", check=True
    ).stdout


def names(pins: str) -> set[str]:
    """The packages that lines of ``name==version`` pin."""
    return {canonicalize_name(name) for name in re.findall(r"(?m)^([\w.-]+)==", pins)}


def fault(project: Path, install: Install) -> str:
    """Why the install would fail, need a compiler or take an unpinned package; else empty."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            if install.extra:
                pins = (project / "constraints.txt").read_text("utf-8")
            else:  # pip takes the newest release even if only an older one has a wheel
                pins = resolve(project, install)
            constraints = Path(folder, "pins.txt")
            constraints.write_text(pins, "utf-8")
            found = resolve(project, install, "--only-binary", ":all:", "-c", constraints)
        except subprocess.CalledProcessError as error:
            return error.stderr.strip() or str(error)
    loose = sorted(names(found) - names(pins))
    return f"constraints.txt does not pin {', '.join(loose)}" if loose else ""


def main() -> None:
    """Print each install that fails, and exit with status 1 if any does."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, default=ROOT)
    project = parser.parse_args().project
    wanted = installs(project)
    with ThreadPoolExecutor(4) as pool:
        faults = list(pool.map(lambda install: fault(project, install), wanted))
    for (extra, python, platform), text in zip(wanted, faults, strict=True):
        if text:
            print(f"{extra or 'plain'} install, Python {python}, {platform}:\n{text}\n")
    print(f"{faults.count('')} of {len(wanted)} installs need only wheels")
    sys.exit(any(faults) or not wanted)


if __name__ == "__main__":
    main()
