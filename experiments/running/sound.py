"""The loudspeaker and the microphone, as a run sees them."""

from pathlib import Path
from typing import Protocol


class Sound(Protocol):
    records: bool
    """Whether there is a microphone."""

    def record_into(self, session_folder: Path) -> None:
        """Start storing what the microphone hears, until the run ends."""

    def beep(self, frequency_hz: float, duration_ms: float, volume: float) -> None:
        """Start a tone, and return at once."""

    def peak(self) -> float:
        """The loudest sample since the last call, from 0 to 1."""

    def fault(self) -> str:
        """Why the sound has stopped working, or nothing."""


class NoSound:
    """For studies without sound, and for simulated participants."""

    records = False

    def record_into(self, session_folder: Path) -> None:
        pass

    def beep(self, frequency_hz: float, duration_ms: float, volume: float) -> None:
        pass

    def peak(self) -> float:
        return 0.0

    def fault(self) -> str:
        return ""


NO_SOUND = NoSound()
