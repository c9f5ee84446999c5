"""A stand-in for an EyeLink's Host PC. It shows nothing about hardware.

Every call goes first to the real pylink in dummy mode, which refuses a wrong name or wrong arguments. Samples and
events are pylink's own classes.
"""

import time
from collections import deque
from pathlib import Path

import pylink

REAL_EYELINK, REAL_OPEN_GRAPHICS = pylink.EyeLink, pylink.openGraphicsEx
ADDRESS = "127.0.0.1"
QUEUE_ITEMS = 4000  # two seconds at 2000 Hz, the least that the real link holds
MISSING = float(pylink.MISSING_DATA)
EVERY_MODEL = {
    *("screen_pixel_coords", "screen_phys_coords", "screen_distance", "link_event_filter", "pupil_size_diameter"),
    *("binocular_enabled", "active_eye", "calibration_area_proportion", "calibration_type"),
    *("enable_automatic_calibration", "automatic_calibration_pacing"),
}
COMMANDS = {2: {"use_high_speed", "corneal_mode"}, 3: {"sample_rate", "driftcorrect_cr_disable"}}


class _Checked:
    def __init__(self, host):
        self._host, self._real = host, REAL_EYELINK(None)

    def __getattr__(self, name):
        def call(*arguments):
            if name != "doTrackerSetup":  # it would not return
                getattr(self._real, name)(*arguments)
            if not self._host.plugged and name not in ("getNextData", "getFloatData", "trackerTimeUsec", "close"):
                if name == "isConnected":
                    return 0
                raise RuntimeError("link terminated")
            return getattr(self._host, name)(*arguments)

        return call


class FakeEyeLink:
    tracker = "eyelink"

    def __init__(self, patch, version=3, now_ms=lambda: time.perf_counter() * 1000):
        self.rig = {"eyelink.address": ADDRESS, "eyelink.eyes": "both"}
        self.version, self._now_ms = version, now_ms
        self.plugged, self.eyes, self.at, self.bias = True, ("left", "right"), (0.5, 0.5), 0.1
        self.settings, self.files, self.keys, self.queue = {}, {}, [], deque()
        self.sent, self.fastest_hz, self.cuts_transfers = 0, 2000, False
        self.connected = self.recording = False
        self._file = self._display = None
        patch(pylink, "EyeLink", self._connect)
        patch(pylink, "openGraphicsEx", self._open_graphics)

    def _connect(self, address):
        assert address == ADDRESS
        if not self.plugged:
            raise RuntimeError(f"Could not connect to tracker at {address}")
        self.connected, self.recording = True, False
        self.queue.clear()
        return _Checked(self)

    def _open_graphics(self, display):
        REAL_OPEN_GRAPHICS(display)
        self._display = display

    def look(self, x, y):
        self._sample()
        self.at = x, y

    def see(self, *eyes):
        self._sample()
        self.eyes = eyes

    def plug(self, plugged):
        self._sample()
        self.plugged = plugged

    def finish(self):
        assert not self.connected

    def _device_ms(self):
        return self._now_ms() * 0.9999 + 55_000_000

    def _pixels(self, x, y):
        right, bottom = map(int, self.settings.get("screen_pixel_coords", "0 0 639 479").split()[2:])
        return x * (right + 1), y * (bottom + 1)

    def _sample(self):
        if not (self.recording and self.plugged) or self._due_ms > (now_ms := self._device_ms()):
            return
        flags = {0: 0x8000, 1: 0x4000, 2: 0xC000}[self.eyeAvailable()]
        seen = [eye in self.eyes for eye in ("left", "right")]
        gaze = [self._pixels(self.at[0] + self.bias + shift, self.at[1]) for shift in (-0.002, 0.002)]
        x, y = ([at[axis] if ok else MISSING for at, ok in zip(gaze, seen, strict=True)] for axis in (0, 1))
        pupil, nothing = [900.0 * ok for ok in seen], [(0, 0)] * 4
        while self._due_ms <= now_ms:
            half = 0x0002 if self._due_ms % 1 else 0
            if len(self.queue) < QUEUE_ITEMS:
                arguments = float(int(self._due_ms)), 200, flags | half, *nothing, pupil, x, y, *[0] * 23
                self.queue.append((pylink.SAMPLE_TYPE, pylink.Sample(*arguments)))
            self.sent += 1
            self._due_ms += 1000 / self.getSampleRate()

    def send_event(self, kind, eye, start_ms, end_ms, average, end):
        event_class = {pylink.ENDFIX: pylink.EndFixationEvent, pylink.ENDSACC: pylink.EndSaccadeEvent}
        gaze = [(1, 2, 0, 0), (*end, 0, 0), (*average, 0, 0), *[(1, 1, 1, 1)] * 3]
        head = [[0] * 12] * 12
        event = event_class.get(kind, pylink.EndBlinkEvent)((end_ms, kind, eye, 0, start_ms, end_ms), gaze, head)
        self.queue.append((kind, event))

    # From here on, pylink's methods by their own names.
    # ruff: noqa: N802, N815

    def isConnected(self):
        return int(self.connected)

    def close(self):
        self.connected = self.recording = False

    def getTrackerVersion(self):
        return self.version

    def getTrackerVersionString(self):
        return "EYELINK CL 5.15" if self.version == 3 else "EYELINK II 2.31"

    def trackerTimeUsec(self):
        return self._device_ms() * 1000

    def sendCommand(self, command):
        name, value = (part.strip() for part in command.split("="))
        assert name in EVERY_MODEL | COMMANDS[self.version], f"this model has no {name}"
        assert not self.recording
        self.settings[name] = value

    def sendMessage(self, text):
        assert len(text) <= 130
        assert text.isascii()
        self.files.get(self._file, []).append(text)

    def openDataFile(self, name):
        stem, _, extension = name.partition(".")
        assert stem.isalnum()
        assert (len(stem) <= 8, extension, name in self.files) == (True, "EDF", False)
        self._file, self.files[name] = name, []
        return 0

    def closeDataFile(self):
        self._file = None

    def receiveDataFile(self, name, destination):
        assert name != self._file
        data = "\n".join(["SR_RESEARCH_1000FILE", *self.files[name]]).encode()
        Path(destination).write_bytes(data[:-5] if self.cuts_transfers else data)
        return len(data)

    def setOfflineMode(self):
        self._sample()
        self.recording = False

    stopRecording = setOfflineMode

    def startRecording(self, *what):
        self.recording, self._due_ms = True, float(int(self._device_ms()) + 1)
        return 0

    def waitForBlockStart(self, *_):
        self.queue.clear()
        return 1

    def eyeAvailable(self):
        return (
            2 if self.settings["binocular_enabled"] == "YES" else ["LEFT", "RIGHT"].index(self.settings["active_eye"])
        )

    def getSampleRate(self):
        if self.version == 2:
            return 500 if (self.settings["use_high_speed"], self.settings["corneal_mode"]) == ("YES", "NO") else 250
        return min(int(self.settings["sample_rate"]), self.fastest_hz)

    def getNextData(self):
        if not self.queue:
            self._sample()
        kind, self._item = self.queue.popleft() if self.queue else (0, None)
        return kind

    def getFloatData(self):
        return self._item

    def startDriftCorrect(self, x, y):
        assert not self.recording
        self._drift_target, self._triggered = (x, y), False

    def waitForModeReady(self, _):
        return 0

    def acceptTrigger(self):
        self._triggered = bool(self.eyes)

    def getCalibrationResult(self):
        return 0 if self._triggered else 1000

    def applyDriftCorrect(self):
        if self.version == 2 or self.settings.get("driftcorrect_cr_disable") == "OFF":
            self.bias = self._drift_target[0] / self._pixels(1, 1)[0] - self.at[0]
        return 0

    def exitCalibration(self):
        self._leaving = True

    def doTrackerSetup(self):
        assert not self.recording
        self._leaving, screens = False, iter(())
        while self._display.get_input_key():  # the real one throws these away too
            pass
        while not self._leaving:
            keys = [key.__key__ for key in self._display.get_input_key() or ()]
            self.keys += keys
            if ord("c") in keys:
                screens = self._calibration()
            if next(screens, "idle") == "idle" and pylink.ENTER_KEY in keys:
                self._send_camera_image()
        raise RuntimeError("Escape key pressed")

    def _send_camera_image(self):
        self._display.__updateimgsize__(4, 2)
        self._display.setup_image_display(4, 2)
        self._display.image_title("LEFT EYE")
        self._display.set_image_palette([0, 10], [0, 20], [0, 30])
        self._display.draw_image_line(4, 1, 2, [0, 0, 0, 1])
        self._display.draw_image_line(4, 2, 2, [0, 0, 0, 0])

    def _calibration(self):
        """The first target waits for the space bar, the others for the eyes. A result counts once it is accepted."""
        del self.keys[:-1]
        for number in range(int(self.settings["calibration_type"].removeprefix("HV"))):
            target = 0.1 + 0.06 * number, 0.9 - 0.05 * number
            self._display.draw_cal_target(*self._pixels(*target))
            while abs(self.at[0] - target[0]) + abs(self.at[1] - target[1]) > 1e-6 or ord(" ") not in self.keys:
                yield
            self._display.erase_cal_target()
        self._display.play_beep(pylink.CAL_GOOD_BEEP if self.eyes else pylink.CAL_ERR_BEEP)
        while pylink.ENTER_KEY not in self.keys:
            yield
        self.bias = 0.0
        yield
