import os
import subprocess
import sys

import pytest

CALLER = """
import far.away.values as v
from commonground.envs.core.kernel import kernel
from far.away.callee import twice

@kernel
def total(number):
    return twice(number) + v.BONUS + v.TABLE[1]

print(total(1), len(total.stats.cache_hits))
"""
CALLEE = (
    "from commonground.envs.core.kernel import kernel as k\n@k\ndef twice(number):\n    return {} * number\n"
)
VALUES = "import numpy\nBONUS = {}\nTABLE = numpy.array([0, {}])\n"


@pytest.mark.slow
def test_the_cache_is_used_until_anything_that_a_kernel_reaches_changes(tmp_path):
    (far := tmp_path / "far" / "away").mkdir(parents=True)
    (tmp_path / "caller.py").write_text(CALLER)

    def run(factor, bonus, entry):
        (far / "callee.py").write_text(CALLEE.format(factor))
        (far / "values.py").write_text(VALUES.format(bonus, entry))
        for file in far.glob("*.py"):  # Python must not trust its own bytecode of a second ago.
            for stale in far.glob(f"__pycache__/{file.stem}.*.pyc"):
                stale.unlink()
        variables = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
        printed = subprocess.check_output([sys.executable, "caller.py"], cwd=tmp_path, env=variables, text=True)
        return tuple(map(int, printed.split()))

    assert run(2, 10, 100) == (112, 0)
    assert run(2, 10, 100) == (112, 1)
    assert run(3, 10, 100) == (113, 0)
    assert run(3, 20, 100) == (123, 0)
    assert run(3, 20, 200) == (223, 0)
    for index in tmp_path.rglob("*.nbi"):
        index.write_bytes(index.read_bytes()[:20])
    assert run(3, 20, 200) == (223, 0)


def test_the_first_compile_is_announced_and_a_cached_one_is_not(tmp_path):
    code = "from commonground.envs.core.seats import clockwise; clockwise(1, 1, 3)"
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "0"}
    said = [
        subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True).stderr
        for _ in range(2)
    ]
    assert [b"compiling" in each for each in said] == [True, False]
