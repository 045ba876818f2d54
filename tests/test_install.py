"""From a git URL to a wheel to an environment away from the checkout."""

import shutil
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[1]


def test_the_installed_pipeline_runs(run, tmp_path, fugue):
    source = tmp_path / "source"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "contigtools", source / "contigtools", ignore=ignored)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    git = "git -C source -c user.name=test -c user.email=test@example.invalid"
    run(f"{git} init && {git} add . && {git} commit -m source")
    offline = "--no-deps --no-index --disable-pip-version-check"
    run(f"python -m pip wheel {offline} --no-build-isolation 'git+{source.as_uri()}'")
    (wheel,) = tmp_path.glob("*.whl")
    files = {str(path.relative_to(source)) for path in source.glob("contigtools/**/*.*")}
    assert files <= set(ZipFile(wheel).namelist())
    shutil.rmtree(source)

    venv.create(tmp_path / "new", symlinks=True)
    run(f"python -m pip --python new/bin/python install {offline} --no-compile {wheel.name}")
    (packages,) = tmp_path.glob("new/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = run("new/bin/python -c 'import contigtools; print(contigtools.__file__)'").stdout
    assert where.startswith(str(packages))
    pipeline = "new/bin/contigs | new/bin/connect"
    assert run(pipeline, fugue.read_text()).stdout == run("connect", fugue.read_text()).stdout
