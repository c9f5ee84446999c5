"""What EyeLink files say besides their samples, line by line as the ASC format has it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gazerig.analysis.readers.recording import (
    LARGEST_PX,
    NOT_PIXELS,
    Recording,
    StatedPoint,
    eye_event_table,
    sample_table,
)
from gazerig.stimuli.errors import UserError
from gazerig.stimuli.files import decode
from gazerig.stimuli.screen import Floats, Size

EYE_WORDS = {b"LEFT": "left", b"RIGHT": "right", b"L": "left", b"R": "right"}
UNITS = {b"GAZE": "px", b"HREF": "href", b"PUPIL": "camera"}
# Each event's name, its least number of words, and the word that holds its x.
EVENTS = {b"EFIX": ("fixation", 8, 5), b"ESACC": ("saccade", 10, 7), b"EBLINK": ("blink", 5, None)}
NUMBER = r"(-?\d{1,9}(?:\.\d+)?)"
COORDS = re.compile(rf"(GAZE|DISPLAY)_COORDS[\s=]+{NUMBER}[\s,]+{NUMBER}[\s,]+{NUMBER}[\s,]+{NUMBER}")
# A number before the text is how many milliseconds earlier the thing happened.
DELAYED = re.compile(r"(-?\d{1,6})\s+(?=[^\W\d]|!)")
VALIDATED = re.compile(
    rf"VALIDATE \w+ 4?POINT (\d\d?)\s+(LEFT|RIGHT)\s+at {NUMBER},{NUMBER}\s+OFFSET {NUMBER} deg\.\s+{NUMBER},{NUMBER}"
)


@dataclass
class EyeLinkLog:
    """Takes the lines in order. `eyes`, `scale` and `rate_hz` are those of the block that is being read."""

    name: str
    eyes: tuple[str, ...] = ()
    scale: float = 1.0
    rate_hz: float | None = None
    damaged: int = 0
    pupil_unit: str | None = None
    sample_units: set[str] = field(default_factory=set)
    blocks: list[list[float]] = field(default_factory=list)
    resolutions: list[float] = field(default_factory=list)
    _event_unit: str = "px"
    _events: list[tuple[Any, ...]] = field(default_factory=list)
    _message_times: list[float] = field(default_factory=list)
    _message_texts: list[bytes] = field(default_factory=list)

    @property
    def in_block(self) -> bool:
        return bool(self.blocks) and math.isnan(self.blocks[-1][1])

    def take(self, line: bytes) -> None:
        try:
            if line.startswith(b"MSG"):
                _, time, *text = line.split(None, 2)
                self._message_times.append(_time(time))
                self._message_texts.append(b"".join(text).rstrip())
            elif words := line.split():
                self._take_words(words)
        except (ValueError, IndexError, KeyError):
            self.damaged += 1

    def _take_words(self, words: list[bytes]) -> None:
        match words[0]:
            case key if key in EVENTS:
                self._take_event(words, *EVENTS[key])
            case b"START":
                self.blocks.append([_time(words[1]), math.nan])
                self.eyes = _eyes(words)
            case b"END" if self.in_block:
                self.blocks[-1][1] = _time(words[1])
                if b"RES" in words:
                    self.resolutions.append((_number(words[-2]) + _number(words[-1])) / 2)
            case b"SAMPLES":
                self.sample_units.add(UNITS[words[1]])
                self.eyes = _eyes(words) or self.eyes
            case b"EVENTS":
                self._event_unit = UNITS[words[1]]
            case b"PRESCALER":
                self.scale = max(1, int(words[1][:4]))
            case b"PUPIL":
                self.pupil_unit = {b"AREA": "area", b"DIAMETER": "diameter"}[words[1]]
        if words[0] in (b"SAMPLES", b"EVENTS") and b"RATE" in words:
            self.rate_hz = _time(words[words.index(b"RATE") + 1]) or None

    def _take_event(self, words: list[bytes], kind: str, least: int, at: int | None) -> None:
        onset_ms, offset_ms, duration_ms = map(_time, words[2:5])
        if len(words) < least or offset_ms < onset_ms:
            raise ValueError
        x = y = math.nan
        if at and self._event_unit == "px":
            x, y = _number(words[at]) / self.scale, _number(words[at + 1]) / self.scale
        if not (abs(x) < LARGEST_PX and abs(y) < LARGEST_PX):
            x = y = math.nan
        self._events.append((kind, EYE_WORDS[words[1]], onset_ms, offset_ms, duration_ms, x, y))

    def recording(self, kind: str, time_ms: Floats, values: Mapping[str, Floats], notices: list[str]) -> Recording:
        if not (len(time_ms) or self._events):
            raise UserError(f"{self.name} has no samples and no eye events. Convert it again with both.")
        unit = min(self.sample_units - {"px"}, default="px")
        messages = self._messages()
        blocks = self._closed_blocks(np.r_[time_ms, [event[3] for event in self._events]])
        resolutions = [value for value in self.resolutions if 1 < value < 1000]
        problems = {
            NOT_PIXELS.get(unit, ""): unit != "px",
            "The fixations are not in screen pixels, so their positions are left empty.": self._event_unit != "px",
            "The file is cut short: its last block has no end. Its whole rows were read.": self.in_block,
            f"{self.damaged} damaged, impossible or unfinished line(s) were skipped.": self.damaged > 0,
        }
        return Recording(
            kind,
            sample_table(time_ms, values, unit),
            eye_event_table(self._events),
            unit,
            message_rows=messages,
            blocks=blocks,
            stated_validations=_validations(messages),
            screen_px=self._screen_px(messages),
            px_per_degree=float(np.median(resolutions)) if resolutions and unit == "px" else None,
            stated_rate_hz=self.rate_hz,
            pupil_unit=self.pupil_unit,
            notices=(*notices, *(text for text, applies in problems.items() if applies)),
        )

    def _closed_blocks(self, times: Floats) -> tuple[tuple[float, float], ...]:
        """A block without an END lasts as long as its data."""
        limits = [start for start, _ in self.blocks[1:]] + [math.inf]
        return tuple(
            (start, float(times.max(initial=start, where=times < limit)) if math.isnan(end) else end)
            for (start, end), limit in zip(self.blocks, limits, strict=False)
        )

    def _messages(self) -> tuple[tuple[float, str], ...]:
        joined = b"\n".join(self._message_texts).replace(b"\0", b"")
        try:
            texts = decode(joined, self.name).split("\n")
        except UserError:  # one unreadable message must not cost the recording
            texts = []
        if len(texts) != len(self._message_times):
            texts = joined.decode(errors="replace").split("\n")
        return tuple(
            (time_ms - int(delay[1]), text[delay.end() :]) if (delay := DELAYED.match(text)) else (time_ms, text)
            for time_ms, text in zip(self._message_times, texts, strict=False)
        )

    def _screen_px(self, messages: tuple[tuple[float, str], ...]) -> Size | None:
        """Gaze is in the frame of GAZE_COORDS. DISPLAY_COORDS is only what the experiment says of itself."""
        found = [match for _, text in messages if (match := COORDS.match(text))]
        frames = {tuple(map(float, match.groups()[1:])) for match in [m for m in found if m[1] == "GAZE"] or found[-1:]}
        # The last pixel is usually given, but some experiments give the size. Screens have even sides.
        sizes = {(int(right + 1) // 2 * 2, int(bottom + 1) // 2 * 2) for _, _, right, bottom in frames}
        if len(sizes) > 1 or any(not (0 <= left <= 1 and 0 <= top <= 1) for left, top, _, _ in frames):
            raise UserError(
                f"{self.name} has gaze in the frame {' and '.join(map(str, sorted(frames)))}. "
                "Only one frame that starts at the top left (0, 0) can be read. Export its samples as a table."
            )
        return next((size for size in sizes if min(size) > 0), None)


def _validations(messages: tuple[tuple[float, str], ...]) -> tuple[tuple[float, list[StatedPoint]], ...]:
    validations: list[tuple[float, list[StatedPoint]]] = []
    seen: set[tuple[str, str]] = set()
    for time_ms, text in messages:
        if found := VALIDATED.match(text):
            if not validations or (found[1], found[2]) in seen or time_ms > validations[-1][0] + 1000:
                validations.append((time_ms, []))
                seen.clear()
            seen.add((found[1], found[2]))
            x, y, error, dx, dy = map(float, found.groups()[2:])
            point = StatedPoint(int(found[1]), found[2].lower(), (x, y), (x + dx, y + dy), error)
            validations[-1][1].append(point)
    return tuple(validations)


def _eyes(words: list[bytes]) -> tuple[str, ...]:
    return tuple(EYE_WORDS[word] for word in (b"LEFT", b"RIGHT") if word in words)


def _number(word: bytes) -> float:
    return math.nan if word == b"." else float(word.replace(b",", b"."))


def _time(word: bytes) -> float:
    if not 0 <= (value := _number(word)) < 1e13:
        raise ValueError
    return value
