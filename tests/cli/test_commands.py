"""What all commands share, tried from a shell."""

import os
import pty
import select
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.tools.counterpoint import compose

BAD = "**kern\t**kern\n4c\t4e\n4d\n*-\t*-\n"
CONNECT = "connect --policy ga1"


@pytest.fixture(autouse=True)
def scores(tmp_path, fugue):
    shutil.copy(fugue, tmp_path / "a.krn")
    (tmp_path / "b.krn").write_text(compose(1, 3, 60).kern())
    (tmp_path / "bad.krn").write_text(BAD)


def read_until(descriptor, wanted):
    data = b""
    while wanted not in data:
        assert select.select([descriptor], [], [], 60)[0], data
        block = os.read(descriptor, 2**16)
        assert block, data
        data += block
    return data


def segments(text):
    return [line[13:] for line in text.splitlines() if line.startswith("!!!!SEGMENT: ")]


def test_any_number_of_workers_gives_the_same_bytes_in_order(run):
    files = "a.krn b.krn " * 8
    one, three = (run(f"{CONNECT} --jobs {jobs} {files}") for jobs in (1, 3))
    assert one.stdout == three.stdout
    assert segments(one.stdout) == files.split()
    assert one.stderr == three.stderr == ""


def test_several_pieces_share_one_tsv_header(run):
    rows = run("contigs a.krn b.krn --to tsv").stdout.splitlines()
    assert list(dict.fromkeys(row.split("\t")[0] for row in rows)) == ["piece", "a.krn", "b.krn"]
    assert rows.count(rows[0]) == 1


def test_a_lone_bad_piece_gives_no_output_and_fails_the_next_command(run):
    result = run(f"set +o pipefail; contigs bad.krn | {CONNECT}", status=1)
    first, second = result.stderr.splitlines()
    assert first.startswith("contigs: bad.krn:3: ")
    assert second.startswith("connect: stdin:1: empty input")
    assert result.stdout == ""


@pytest.mark.parametrize("to", ["table", "tsv"])
def test_a_bad_piece_in_a_batch_is_reported_all_the_way_down(run, to):
    pipeline = f"contigs a.krn bad.krn gone.krn b.krn --to {to} | {CONNECT} | vsep-eval --to tsv"
    result = run(f"set +o pipefail; {pipeline}", status=1)
    assert "contigs: gone.krn: no such file or directory" in result.stderr
    assert "vsep-eval: stdin: an earlier command failed on bad.krn" in result.stderr
    assert [row.split("\t")[0] for row in result.stdout.splitlines()[1:3]] == ["a.krn", "b.krn"]


def test_what_is_left_out_is_named_once_in_a_pipeline(run):
    score = "**kern\t**unknown\n4c\tx\n4R\ty\n*-\t*-\n"
    notices = run(f"contigs | {CONNECT}", score).stderr.splitlines()
    assert len(notices) == 1
    assert notices[0].startswith("contigs: stdin: left out: ")


@pytest.mark.parametrize("jobs", [1, 2])
def test_head_is_quiet(run, jobs):
    result = run(f"contigs -j {jobs} {'a.krn ' * 40} | head -1", status=141)
    assert (result.stdout, result.stderr) == ("!!!!SEGMENT: a.krn\n", "")


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_first_result_comes_before_the_last_input(start, jobs):
    first = start(f"contigs -j {jobs}")
    second = start(f"{CONNECT} -j {jobs}", stdin=first.stdout)
    first.stdin.write(b"**kern\n*M1/4\n4c\n*-\n**kern\n")
    assert b"4c" in read_until(second.stdout.fileno(), b"\n*-")
    first.stdin.write(b"4d\n*-\n")
    first.stdin.close()
    assert b"4d" in second.stdout.read()
    assert first.wait() == second.wait() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_silent_and_leaves_no_file(start, tmp_path, number):
    before = set(tmp_path.iterdir())
    process = start("contigs -j 2 -o out.hmd a.krn gone.krn -")
    read_until(process.stderr.fileno(), b"directory\n")
    os.killpg(process.pid, number)
    assert process.wait() == (-number if number == signal.SIGINT else 128 + number)
    assert process.stderr.read() == b""  # ends only when the workers have
    assert set(tmp_path.iterdir()) == before


def test_a_killed_command_leaves_no_worker_and_fails_the_next(start, run):
    process = start("contigs -j 2 a.krn -")
    output = read_until(process.stdout.fileno(), b"\n!!!!SEGMENT: ")
    process.kill()
    assert process.stderr.read() == b""
    assert "breaks off" in run(CONNECT, output.decode(), status=1).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")
def test_a_killed_worker_is_reported_downstream(start):
    process = start("contigs -j 2 a.krn -")
    read_until(process.stdout.fileno(), b"\n*-")
    for worker in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
        with suppress(ProcessLookupError):  # the pool ends the others when one dies
            os.kill(int(worker), signal.SIGKILL)
    output, messages = process.communicate(b"**kern\n4c\n*-\n")
    assert b"\n!!!!FAILED: " in output
    assert b"a worker was killed" in messages and process.returncode == 1


def test_standard_streams_that_are_closed_or_named(run, tmp_path):
    assert "is closed" in run("contigs a.krn >&-", status=1).stderr
    run("echo first > log; contigs a.krn -o /dev/stdout >> log")
    assert (tmp_path / "log").read_text() == "first\n" + run("contigs a.krn").stdout


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    "command",
    [
        "contigs b.krn b.krn >",
        "contigs --to tsv b.krn b.krn -o",
        "vsep-show --policy ga1 b.krn >",
        "vsep-eval --policy ga1 b.krn >",
        "vsep-train --generations 0 b.krn >",
    ],
)
def test_a_full_disk_is_one_line(run, command):
    (line,) = run(f"{command} /dev/full", status=1).stderr.splitlines()
    assert line.endswith(": no space left on device")


@pytest.mark.parametrize(
    "command",
    ["contigs both.krn", "contigs gone.krn lost.krn", "vsep-eval --policy ga1 --to tsv both.krn"],
)
def test_a_run_in_which_any_piece_fails_leaves_the_output_file_as_it_was(run, tmp_path, command):
    both = run("cat b.krn bad.krn | tee both.krn").stdout
    assert "both.krn: left as it was" in run(f"{command} -o both.krn", status=1).stderr
    assert (tmp_path / "both.krn").read_text() == both


def test_a_read_only_file_is_not_replaced(run, tmp_path):
    run("chmod u-w bad.krn; ln -s bad.krn link.krn")
    assert "link.krn: read-only" in run("contigs b.krn -o link.krn", status=1).stderr
    assert (tmp_path / "bad.krn").read_text() == BAD


def test_an_output_file_is_replaced_whole_or_not_at_all(run, tmp_path):
    target = tmp_path / "out.tsv"
    target.write_text("old")
    target.chmod(0o640)
    before = set(tmp_path.iterdir())
    run("contigs bad.krn -o out.tsv", status=1)
    assert (
        "out.tsv: file too large" in run("ulimit -f 1; contigs a.krn -o out.tsv", status=1).stderr
    )
    assert target.read_text() == "old"
    run("contigs a.krn -o out.tsv")
    assert target.read_text().startswith("piece\tonset")
    assert target.stat().st_mode & 0o777 == 0o640
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    "arguments, allowed",
    [
        ("--to pdf", "'kern', 'table', 'tsv'"),
        ("-o x.pdf", ".krn, .hmd, .tsv, .musicxml"),
        ("--stop 75", "0<=x<=1"),
        ("--stop nan", "0 to 1"),
        ("--policy best", "simims"),
        ("--split --to tsv", "give -o DIR/"),
        ("--to musicxml b.krn", "holds one piece"),
        ("--from midi", "MIDI"),
    ],
)
def test_a_bad_option_says_what_is_allowed(run, arguments, allowed):
    result = run(f"{CONNECT} a.krn {arguments}", status=None)
    assert result.returncode and not result.stdout
    assert allowed in result.stderr


def test_on_a_terminal_there_are_hints_and_progress(start):
    screen, terminal = pty.openpty()
    start("contigs", stdin=terminal, stderr=terminal)
    read_until(screen, b"waiting for a score on standard input")
    assert start(f"{CONNECT} --to midi a.krn", stdout=terminal, stderr=terminal).wait() == 1
    assert b"MThd" not in read_until(screen, b"use -o FILE")
    start("contigs a.krn b.krn", stdout=subprocess.DEVNULL, stderr=terminal)
    read_until(screen, b"2/2")
    os.close(screen)
    os.close(terminal)


def test_every_way_of_calling_gives_the_same(run, tmp_path):
    launchers = Path(__file__).parents[2] / "bin"
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "contigs").symlink_to(launchers / "contigs")
    calls = (
        "contigs",
        "contigtools contigs",
        "linked/contigs",
        f"'{launchers}'/contigtools contigs",
    )
    assert len({run(f"{call} a.krn").stdout for call in calls}) == 1


@pytest.mark.parametrize(
    "line, expected",
    [
        ("connect --po", "--policy"),
        ("connect --policy si", "simcw\nsimims"),
        ("contigtools vsep-s", "vsep-show"),
        ("contigtools contigs --to ts", "tsv"),
    ],
)
def test_shell_completion(run, line, expected):
    program, *words = line.split()
    request = (
        f"COMP_WORDS='{line}' COMP_CWORD={len(words)} _{program.upper()}_COMPLETE=complete_bash"
    )
    assert run(f"{request} {program}").stdout.strip() == expected


@pytest.mark.parametrize("policy", ["ga1", "neural"])
def test_kern_and_tsv_load_no_heavy_library(run, policy):
    connect = f"connect --policy {policy}"  # only spelling bare notes needs NumPy for any policy
    pipeline = f"contigs a.krn | {connect} | contigs --to tsv | {connect} --to table"
    lines = run(f"export PYTHONPROFILEIMPORTTIME=1; {pipeline}").stderr.splitlines()
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in lines}
    assert "typer" in loaded
    assert not loaded & {"music21", "mido", "rich", "verovio", "torch", "pydantic"}
    assert ("numpy" in loaded) == (policy == "neural")
