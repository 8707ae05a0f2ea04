"""tools/check_wheels.py covers what is promised, and fails on each fault that it is there for."""

import pytest

from sidlib.book.paths import ROOT
from tools.check_wheels import PLATFORMS, Install, fault, installs


def test_every_supported_python_is_checked_from_its_first_release():
    assert {one.python for one in installs(ROOT)} == {"3.11.0", "3.12.0", "3.13.0", "3.14.0"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("extra", "python", "needs", "pins", "message"),
    [
        ("dev", "3.11.0", "soupsieve", "soupsieve==4.1.6", "Python>=3.11.5"),
        ("dev", "3.14.0", "hmmlearn==0.3.3", "", "no usable wheels"),
        ("", "3.14.0", "python_speech_features", "", "no usable wheels"),
        ("dev", "3.11.0", "soupsieve", "", "does not pin soupsieve"),
    ],
)
def test_the_check_can_fail(tmp_path, extra, python, needs, pins, message):
    project = f"[project]\nname = 'trial'\nversion = '1'\ndependencies = ['{needs}']\n"
    (tmp_path / "pyproject.toml").write_text(project + "optional-dependencies.dev = []\n")
    (tmp_path / "constraints.txt").write_text(pins)
    assert message in fault(tmp_path, Install(extra, python, PLATFORMS[0]))
