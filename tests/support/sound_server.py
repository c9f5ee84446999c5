"""A private PulseAudio server whose microphone hears its own loudspeaker."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from programs import wait_for

TOOLS = ("pulseaudio", "paplay", "espeak-ng")
ALSA_THROUGH_PULSE = "pcm.!default { type pulse }\nctl.!default { type pulse }\n"


def available():
    return all(map(shutil.which, TOOLS))


@contextmanager
def loopback(environment):
    """Yields the server's process and the variables that lead to it."""
    with tempfile.TemporaryDirectory() as name:  # a socket's path has to be short
        home = Path(name)
        (home / "alsa.conf").write_text(ALSA_THROUGH_PULSE)
        variables = {"PULSE_SERVER": f"unix:{home}/socket", "ALSA_CONFIG_PATH": f"{home}/alsa.conf"}
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command += ["-L", "module-null-sink rate=44100 channels=1 norewinds=1"]
        command += ["-L", f"module-native-protocol-unix auth-anonymous=1 socket={home}/socket"]
        private = {"HOME": name, "XDG_RUNTIME_DIR": name, "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        with subprocess.Popen(command, env={**environment, **private}, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for((home / "socket").exists, 30)
                yield server, variables
            finally:
                server.kill()
