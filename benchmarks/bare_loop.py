"""A PsychoPy loop that shows images by deadline and records nothing. It prints each onset's error in ms."""

import json
import sys
import time
from pathlib import Path

from PIL import Image


def main(folder: str, size_px: list[int], image_ms: float, blank_ms: float) -> None:
    from psychopy import visual

    window = visual.Window(size_px, units="pix", allowGUI=False, checkTiming=False)
    picture, errors = visual.ImageStim(window, size=size_px), []
    due_s = time.perf_counter() + 1
    for path in sorted(Path(folder).iterdir()):
        picture.image = Image.open(path).convert("RGB")
        picture.draw()
        for duration_ms in (image_ms, blank_ms):
            time.sleep(max(0.0, due_s - time.perf_counter()))
            window.callOnFlip(lambda due_s=due_s: errors.append(1000 * (time.perf_counter() - due_s)))
            window.flip()
            # As in gazerig, a stall counts once, and is not carried into the onsets that follow.
            due_s += (duration_ms + (errors[-1] if errors[-1] > 50 else 0)) / 1000
    window.close()
    print(json.dumps(errors))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
