"""The page's main path in Firefox, which is driven by its own protocol, Marionette."""

import json
import shutil
import socket
import subprocess
import time

import pytest

from tests.pictures.driving import piece_in, pins_in

SHIFT, CONTROL, RIGHT = "\ue008", "\ue009", "\ue014"  # as WebDriver names them


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()
        self.call("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def text(self, selector):
        script = "return document.querySelector(arguments[0]).textContent"
        return self.call("ExecuteScript", script=script, args=[selector])["value"]

    def click(self, selector):
        found = self.call("FindElement", using="css selector", value=selector)["value"]
        self.call("ElementClick", id=next(iter(found.values())))

    def press(self, *chords):
        actions = [
            {"type": kind, "value": key}
            for chord in chords
            for kind, keys in (("keyDown", chord), ("keyUp", chord[::-1]))
            for key in keys
        ]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])


@pytest.fixture
def firefox(tmp_path):
    """With a profile of its own, which looks up no host and downloads to the test's folder."""
    program = shutil.which("firefox-esr")
    if not program:
        pytest.skip("needs firefox-esr on PATH")
    profile = tmp_path / "profile"
    profile.mkdir()
    preferences = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = (f"user_pref({json.dumps(item)[1:-1]});\n" for item in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, env={"HOME": str(profile)}) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(wait_for(lambda: announced.exists() and announced.read_text()))
            with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


def test_correct_listen_save_twice_and_look_again(firefox, html, run, tmp_path):
    def save():
        firefox.press(CONTROL + "s")
        path = tmp_path / firefox.text("code.vsep-show").split()[1]
        wait_for(lambda: path.exists() and path.stat().st_size)
        return path

    (tmp_path / "page.html").write_text(html, "utf-8")
    firefox.call("Navigate", url=(tmp_path / "page.html").as_uri())
    firefox.press(RIGHT, SHIFT + RIGHT)
    firefox.click(".targets [value='3']")
    firefox.press(" ")
    assert firefox.text(".play") == "Stop"
    firefox.press(" ", "1", CONTROL + "z")
    assert pins_in(save()) == {0: 3, 1: 3}
    firefox.press("u", "x")
    assert firefox.text(".status").startswith("Swapped")
    pins = pins_in(second := save())
    assert len(pins) > 2 and piece_in(second).recorded.is_connected
    firefox.click(".arrived")
    command = firefox.text("code.vsep-show")
    run(command)
    firefox.call("Navigate", url=(tmp_path / command.split()[-1]).as_uri())
    assert firefox.text(".pins .count") == str(len(pins))
    firefox.press("c")
    assert "Voice 3, pinned · was in" in firefox.text(".details")
