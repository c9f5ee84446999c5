"""A stand-in for tobii-research's native module, under Tobii's real Python layer. It shows nothing about hardware."""

import math
import sys
import threading
import time

OK, INVALID_PARAMETER, NOT_SUPPORTED, CONNECTION_FAILED = 0, 10, 202, 204
ALREADY_CALIBRATING, NOT_CALIBRATING, FAILED = 210, 211, 214
GAZE, TIME_SYNC, ERRORS, NOTIFICATIONS, POSITION_GUIDE = 1, 3, 4, 5, 7
NEEDS_NO_CABLE = {"terminate", "get_sdk_version", "get_system_time_stamp", "find_all_eyetrackers", "unsubscribe_from"}


class _Native:
    """The SDK binds to its native module once, so this one passes calls to the fake of the current test."""

    current = None
    startup = cleanup = staticmethod(lambda: None)

    @classmethod
    def call_function(cls, name, arguments, done):
        fake = cls.current
        fake.calls.append(name)
        done(getattr(fake, name)(*arguments) if fake.plugged or name in NEEDS_NO_CABLE else (CONNECTION_FAILED,))
        return OK


def _system_us():
    return time.perf_counter_ns() // 1000 + 7_000_000


def _device_us(system_us):
    return round(system_us * 1.0001) + 123_456_789_000


class FakeTobiiPro:
    tracker = "tobii"

    def __init__(self):
        sys.modules["tobiiresearch.interop.python3.tobii_research_interop"] = _Native
        _Native.current = self
        self.rig, self.calls, self.serials, self.unsupported = {}, [], ["TPSP1-01"], set()
        self.plugged, self.eyes, self.at, self.bias = True, ("left", "right"), (0.5, 0.5), 0.1
        self.rate_hz, self.sent, self.targets, self.subscribers = 120.0, 0, None, {}
        self._delivering, self._stop = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._stream, daemon=True)
        self._thread.start()

    def look(self, x, y):
        self.at = x, y

    def see(self, *eyes):
        self.eyes = eyes

    def plug(self, plugged):
        with self._delivering:
            self.plugged, self.targets = plugged, None
        kind = f"eyetracker_notification_connection_{'restored' if plugged else 'lost'}"
        self.publish(NOTIFICATIONS, {"notification_type": kind, "system_time_stamp": _system_us()})

    def finish(self):
        self._stop.set()
        self._thread.join()
        assert not self.subscribers
        assert self.targets is None

    def publish(self, stream, data):
        if callback := self.subscribers.get(stream):
            callback(data)

    def _stream(self):
        due_us = synced_us = _system_us()
        while not self._stop.wait(0.004):
            while due_us <= _system_us():
                with self._delivering:
                    if self.plugged and GAZE in self.subscribers:
                        self._send_sample(due_us)
                due_us += round(1e6 / self.rate_hz)
            if self.plugged and due_us - synced_us > 200_000:
                synced_us = _system_us()
                stamps = {"system_request_time_stamp": synced_us - 600, "system_response_time_stamp": synced_us}
                self.publish(TIME_SYNC, stamps | {"device_time_stamp": _device_us(synced_us - 300)})

    def _send_sample(self, system_us):
        gaze, guide = {"device_time_stamp": _device_us(system_us), "system_time_stamp": system_us}, {}
        for eye, side in (("left", -1), ("right", 1)):
            valid = int(eye in self.eyes)
            for name, value in {
                "gaze_point_on_display_area": (self.at[0] + self.bias + side * 0.002, self.at[1]),
                "gaze_origin_in_user_coordinate_system": (side * 30.0, 0.0, 640.0),
            }.items():
                gaze[f"{eye}_{name}"] = value if valid else (math.nan,) * len(value)
            gaze[f"{eye}_pupil_diameter"] = 3.5 + side / 10 if valid else math.nan
            gaze |= {f"{eye}_{name}_validity": valid for name in ("gaze_point", "gaze_origin", "pupil")}
            guide |= {f"{eye}_user_position": (0.5 - side / 10, 0.5, 0.5), f"{eye}_user_position_validity": valid}
        self.sent += 1
        self.publish(GAZE, gaze)
        self.publish(POSITION_GUIDE, guide)

    def _device(self, serial):
        return {
            "address": f"tobii-prp://{serial}",
            "device_name": "Spectrum",
            "serial_number": serial,
            "model": "Tobii Pro Spectrum",
            "firmware_version": "2.6",
            "runtime_version": "2.6",
            "device_capabilities": ("capability_has_gaze_data", "capability_can_do_screen_based_calibration"),
            "core_eyetracker": serial,
        }

    # From here on, the native functions by their own names.

    def terminate(self):
        return (OK,)

    def get_sdk_version(self):
        return OK, "2.1.0"

    def get_system_time_stamp(self):
        return OK, _system_us()

    def find_all_eyetrackers(self):
        return OK, [self._device(serial) for serial in self.serials if self.plugged]

    def get_device(self, address):
        serial = address.removeprefix("tobii-prp://")
        return (OK, self._device(serial)) if serial in self.serials else (CONNECTION_FAILED,)

    def get_display_area(self, core):
        return OK, {"top_left": (-200, 250, 0), "top_right": (200, 250, 0), "bottom_left": (-200, 0, 0)}

    def get_all_gaze_output_frequencies(self, core):
        return OK, [60.0, 120.0, 600.0]

    def get_gaze_output_frequency(self, core):
        return OK, self.rate_hz

    def set_gaze_output_frequency(self, core, rate_hz):
        self.rate_hz = rate_hz
        return (OK,)

    def apply_licenses(self, core, keys):
        return OK, [0 if key == b"good" else 4 for key in keys]

    def subscribe_to(self, stream, core, callback):
        if stream in self.unsupported:
            return (NOT_SUPPORTED,)
        self.subscribers[stream] = callback
        return (OK,)

    def unsubscribe_from(self, stream, core):
        self.subscribers.pop(stream, None)
        return (OK if self.plugged else CONNECTION_FAILED,)

    def calibration_enter_calibration_mode(self, core):
        if self.targets is not None:
            return (ALREADY_CALIBRATING,)
        self.targets = []
        return (OK,)

    def calibration_leave_calibration_mode(self, core):
        was, self.targets = self.targets, None
        return (NOT_CALIBRATING if was is None else OK,)

    def screen_based_calibration_collect_data(self, core, x, y):
        if not self.eyes or math.dist((x, y), self.at) > 1e-6:
            return (FAILED,)
        self.targets.append((x, y))
        return (OK,)

    def screen_based_calibration_discard_data(self, core, x, y):
        self.targets = [target for target in self.targets if target != (x, y)]
        return (OK,)

    def calibration_compute_and_apply(self, core):
        if len(self.targets) < 3:
            return (FAILED,)
        self.bias = 0.0 if len(self.targets) >= 5 else 0.01
        return (OK,)

    def screen_based_calibration_get_calibration_points(self, core):
        names = "position", "left_sample_position", "right_sample_position"
        return OK, [dict.fromkeys(names, at) | {"left_validity": 1, "right_validity": 1} for at in self.targets]

    def calibration_retrieve(self, core):
        return OK, str(self.bias).encode()

    def calibration_apply(self, core, data):
        self.bias = float(data)
        return (OK,)
