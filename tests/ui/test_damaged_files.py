import re
import subprocess
import sys

import pytest

from tests.shared import ROOT


@pytest.mark.parametrize("count", [6, pytest.param(60, marks=pytest.mark.slow)])
def test_a_damaged_file_gives_a_result_or_a_sentence(tmp_path, count):
    command = [sys.executable, "-m", "tests.damage", tmp_path, str(count)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60 * count)
    assert done.returncode == 0, done.stderr[-3000:]
    results, refusals = map(int, re.findall(r"\d+", done.stdout))
    assert min(results, refusals) > count
