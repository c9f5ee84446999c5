"""The command line, run as a user runs it."""

import subprocess
import sys
import time

import numpy as np

GAZERIG = [sys.executable, "-m", "gazerig.app"]


def gazerig(*arguments, **options):
    """The output of a command that has to succeed."""
    done = _run(arguments, options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def refused(*arguments, **options):
    """The message of a command that has to fail cleanly."""
    done = _run(arguments, options)
    assert done.returncode != 0, done.stdout
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def _run(arguments, options):
    return subprocess.run([*GAZERIG, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def start(*arguments, **options):
    command = [*GAZERIG, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def wait_for(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def screenshot(framebuffer):
    """Xvfb's screen as an RGB array, from its XWD file."""
    data = framebuffer.read_bytes()
    width, height = np.frombuffer(data, ">u4", 2, 16)
    return np.frombuffer(data[-4 * int(width * height) :], np.uint8).reshape(height, width, 4)[..., 2::-1]


def press(key):
    subprocess.run(["xdotool", "key", key], check=True)
