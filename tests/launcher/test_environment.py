import runpy
import shutil
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from app.errors import UserError
from app.launcher.environment import Environment
from app.launcher.packages import Pip
from tests.shared import ROOT


def test_set_up_runs_until_it_succeeds_and_again_only_when_needed(tmp_path, monkeypatch):
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    environment = Environment(tmp_path)

    def installs(*extras, online=True):
        asked = []
        monkeypatch.setattr(Pip, "install", lambda _, *names, **__: asked.extend(names) or online)
        environment.prepare(*extras)
        return asked

    with pytest.raises(UserError):
        installs(online=False)
    assert "pytest" not in (first := installs())
    assert environment.exists()
    assert installs() == []
    assert "pytest" in installs("dev")
    assert installs() == installs("dev") == []
    assert any("rtmidi" in name for name in installs("midi"))
    with pytest.raises(UserError, match=r'no extra "mido"\. Choose from keys, midi'):
        installs("mido")
    with (tmp_path / "constraints.txt").open("a") as pins:
        pins.write("novelty==1\n")
    assert installs() == first != []


def test_every_dependency_has_a_pin_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()[1:]
    pins = dict(line.split()[0].split("==") for line in lines)
    for text in project["dependencies"] + project["optional-dependencies"]["dev"]:
        wanted = Requirement(text)
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier


@pytest.mark.parametrize("version", [(3, 10), (3, 15)])
def test_another_python_is_told_what_to_install(monkeypatch, version):
    monkeypatch.setattr(sys, "version_info", version)
    with pytest.raises(SystemExit, match=r"Install Python 3\.13"):
        runpy.run_path(str(ROOT / "main.py"), run_name="__main__")
