"""Installs the package as users do, outside the checkout, and runs the main job there.

Nothing is downloaded. The new environment borrows from this one just the distributions that the package
declares, and what those declare, so a missing dependency fails here as it would for a user.
"""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from functools import cache
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LAYERS = ("envs", "agents", "training", "evaluation")
NOTICES = ("LICENSE", "NOTICE")


def run(*words, cwd, **variables):
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "GIT_", "NUMBA"))
    }
    done = subprocess.run(
        list(map(str, words)), cwd=cwd, env=inherited | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def needed_by(requirements):
    """The installed distributions that these requirements bring in, by name."""
    found, seen, waiting = {}, set(), [(Requirement(text), "") for text in requirements]
    while waiting:
        requirement, wanted_extra = waiting.pop()
        if requirement.marker and not requirement.marker.evaluate({"extra": wanted_extra}):
            continue
        name = canonicalize_name(requirement.name)
        found[name] = metadata.distribution(name)
        for extra in ("", *requirement.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += [(Requirement(text), extra) for text in found[name].requires or []]
    return found


def package_files(package):
    """Relative paths. In the checkout the layers are symbolic links, which `rglob` does not follow."""
    folders = [package, *(package / layer for layer in LAYERS)]
    files = {file.relative_to(package) for folder in folders for file in folder.rglob("*") if file.is_file()}
    return {file for file in files if "__pycache__" not in file.parts}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of what the package is built from, as it is now."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("commonground", *LAYERS):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore", *NOTICES):
        shutil.copy(ROOT / name, folder)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    git += "-c", "core.compression=0"
    for words in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Snapshot"]):
        run(*git, *words, cwd=folder)
    return folder


@cache
def borrowed():
    """By name, what to link to. Without an index to fetch it from, pip needs the build backend too."""
    return {
        top: distribution.locate_file(top)
        for distribution in needed_by([*PROJECT["dependencies"], "setuptools"]).values()
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}
    }


def install(target, home):
    """A new environment at `home`, and the folder of the package in it."""
    venv.create(home, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    for top, place in borrowed().items():
        (site / top).symlink_to(place)
    pip = sys.executable, "-m", "pip", "--python", home / "bin" / "python", "--disable-pip-version-check"
    run(
        *pip,
        "install",
        "--no-index",
        "--no-build-isolation",
        "--no-cache-dir",
        "--no-compile",
        target,
        cwd=home,
    )
    return site / "commonground"


def lend_compiled_kernels(package):
    """Numba takes a source with the same size and time for the same, which spares a minute's compile."""
    for file in package.rglob("*.py"):
        ours = ROOT / "commonground" / file.relative_to(package)
        shutil.copystat(ours, file)
        for compiled in (ours.parent / "__pycache__").glob(f"{file.stem}.*.nb[ic]"):
            (file.parent / "__pycache__").mkdir(exist_ok=True)
            shutil.copy(compiled, file.parent / "__pycache__")


def test_the_main_job_runs_from_a_wheel_and_a_git_url_installs_the_same(source, tmp_path):
    expected = package_files(source / "commonground")
    assert {Path("py.typed"), Path("agents/champions/common_ground_1.safetensors")} <= expected
    # `build` makes the sdist and then the wheel from that, so both must be whole.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", source, cwd=tmp_path)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    assert wheel.stat().st_size < 25_000_000
    for name, target in {"wheel": wheel, "git": f"git+{source.as_uri()}"}.items():
        home, work = tmp_path / f"{name}_environment", tmp_path / name
        package = install(target, home)
        assert package_files(package) == expected
        assert not any((package.parent / layer).exists() for layer in LAYERS)
        (licences,) = package.parent.glob("commonground-*.dist-info/licenses")
        assert {file.name for file in licences.iterdir()} == set(NOTICES)

        work.mkdir()
        where = run(
            home / "bin" / "python", "-c", "import commonground; print(commonground.__file__)", cwd=work
        )
        assert Path(where.stdout.strip()).parent == package
        if name == "git":  # Its files are the wheel's, which have run.
            continue
        lend_compiled_kernels(package)
        (work / "tiny.toml").write_text(
            "evaluation_games = 0\n[ppo]\ngames_per_batch = 16\n[league]\nstyle_share = 0\n"
        )
        command, game = home / "bin" / "commonground", ("common-ground", "--players", 5, "--seed", 1, "--json")
        trained = run(
            command, "train", *game, "--decisions", 2000, "--config", "tiny.toml", "--out", "run", cwd=work
        )
        assert json.loads(trained.stdout)["decisions"] >= 2000
        judged = run(command, "balance", *game, "--bots", "run", "--games", 20, "--out", "report", cwd=work)
        assert 0 <= json.loads(judged.stdout)["sizes"][0]["table_wins"]["value"] <= 1
        assert (work / "report" / "report.html").stat().st_size


def test_every_import_comes_with_a_declared_dependency():
    extras = {
        name: needs
        for name, needs in PROJECT["optional-dependencies"].items()
        if name not in ("test", "peers", "docs")
    }
    declared = needed_by([*PROJECT["dependencies"], *(need for needs in extras.values() for need in needs)])
    providers, imported = metadata.packages_distributions(), set()
    for file in package_files(ROOT / "commonground"):
        if file.suffix == ".py":
            for node in ast.walk(ast.parse((ROOT / "commonground" / file).read_text())):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.split(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    imported.add(node.module.split(".")[0])
    imported -= {"commonground", *sys.stdlib_module_names}
    assert {"numba", "torch"} <= imported
    covered = {module for module, names in providers.items() if declared.keys() & map(canonicalize_name, names)}
    assert imported - covered == set()
