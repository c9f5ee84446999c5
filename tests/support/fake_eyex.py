"""The two C libraries in eyex/, compiled for a test."""

import ctypes
import subprocess
from pathlib import Path


class FakeEyeX:
    tracker = "eyex"

    def __init__(self, folder, source, major=4):
        """Each copy of the file is loaded apart, so it has a state of its own."""
        path = folder / f"{source}.so"
        code = Path(__file__).parent / "eyex" / f"{source}.c"
        subprocess.run(["gcc", "-shared", "-fPIC", "-pthread", f"-DMAJOR={major}", "-o", path, code], check=True)
        self.library = ctypes.CDLL(str(path))
        self.rig = {"eyex.library": path}

    def look(self, x, y):
        self.library.fake_look(ctypes.c_double(x), ctypes.c_double(y))

    def plug(self, plugged):
        self.library.fake_plug(int(plugged))

    def see(self, *eyes):
        self.library.fake_see(("left" in eyes) + 2 * ("right" in eyes))

    @property
    def sent(self):
        return self.library.fake_sent()

    def finish(self):
        assert self.library.fake_misuses() == 0
