import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as in the commands; more only contend


@pytest.fixture(scope="session")
def shared():
    """The folder of outside cases beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "cases").is_dir():
        pytest.skip("needs the cases in ../shared")
    return folder


@pytest.fixture(scope="session")
def corpus():
    """Where `make corpus` puts the corpora, or a copy beside the checkout."""
    for folder in ROOT / "corpus", ROOT.parent / "shared" / "corpus":
        if (folder / "reading/wtc-preludes").is_dir():  # the last to be fetched
            return folder
    pytest.skip("needs the corpora: run `make corpus`")


@pytest.fixture(scope="session")
def fugue():
    """The example fugue: three voices, one spine each."""
    return ROOT / "docs" / "examples" / "fugue.krn"


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """Finds the commands installed beside this Python, and lets them keep compiled bytecode."""
    variables = dict(os.environ)
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
    if variables.pop("PYTHONDONTWRITEBYTECODE", None):
        variables["PYTHONPYCACHEPREFIX"] = str(tmp_path_factory.mktemp("bytecode"))
    return variables


@pytest.fixture
def run(environment, tmp_path):
    """Runs a bash pipeline in the test's folder, and asserts its status unless that is None."""

    def run(command, input="", status=0):
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            input=input,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=environment,
            timeout=300,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert status in (None, result.returncode), result.stderr
        return result

    return run


@pytest.fixture
def start(environment, tmp_path):
    """Starts a command in a process group of its own, with pipes unless told otherwise."""
    started = []

    def start(command, **streams):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        options = {"cwd": tmp_path, "env": environment | {"TERM": "xterm"}, "process_group": 0}
        # A test run in the background ignores Ctrl-C, and would pass that on.
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen(command.split(), bufsize=0, **streams, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
