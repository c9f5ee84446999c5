"""Reading ASC files beside MNE and pymovements, and getting an hour of gaze in and out of a study."""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks.measuring import GAZERIG, SHARED, Figure, run_program

SOURCE = SHARED / "data/recordings/eyelink/mne_bino500.asc"
# Each program imports its library, and then prints how long the call alone took.
TIMED = """
import sys, time, warnings
warnings.simplefilter("ignore")
{}
path, start = sys.argv[1], time.perf_counter()
count = {}
print("RESULT", time.perf_counter() - start, count)
"""
READERS = {
    "gazerig": ("from gazerig.analysis import read_gaze", "len(read_gaze(path).samples)"),
    "MNE": ("from mne.io import read_raw_eyelink", "read_raw_eyelink(path, verbose='error').n_times"),
    "pymovements": ("from pymovements.gaze import from_asc", "len(from_asc(path, events=True).samples)"),
}
LOADING = ("from gazerig.analysis import load_study", "len(load_study(path).samples)")
TIMES = re.compile(r"(?m)^(?:(?:MSG|INPUT|START|END|[SE](?:FIX|SACC|BLINK) [LR])\s+)?\d{7}(?:\t\d{7})?")


def run(quick: bool) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _beside_peers(Path(scratch), copies=5 if quick else 30)
        yield from _an_hour(Path(scratch), minutes=6 if quick else 60)


def _beside_peers(folder: Path, copies: int) -> Iterator[Figure]:
    path = _repeated(folder / "long.asc", copies, pause_ms=2)
    size_mb = path.stat().st_size / 1e6
    results = {name: _timed(reader, path) for name, reader in READERS.items()}
    for name, (seconds, peak_mb, count) in results.items():
        speed = f"{seconds:.2f} s ({size_mb / seconds:.0f} MB/s), {peak_mb:.0f} MB, {count:,} samples"
        yield Figure(f"Reading {size_mb:.0f} MB of binocular ASC: {name}", speed)
    seconds, peak_mb, _ = results.pop("gazerig")
    faster = min(result[0] for result in results.values()) / seconds
    share = peak_mb / min(result[1] for result in results.values())
    yield Figure("ASC speed over the faster peer's", f"{faster:.1f} times", ">= 5 times", faster >= 5)
    yield Figure("ASC peak memory over the leaner peer's", f"{share:.2f}", "<= 0.5", share <= 0.5)
    paused_s, paused_mb, _ = _timed(READERS["gazerig"], _repeated(folder / "paused.asc", copies, pause_ms=3_600_000))
    is_free = paused_s < 1.5 * seconds and paused_mb < 1.2 * peak_mb
    yield Figure("The same with an hour between blocks", f"{paused_s:.2f} s, {paused_mb:.0f} MB", "no more", is_free)


def _an_hour(folder: Path, minutes: int) -> Iterator[Figure]:
    (folder / "images").mkdir()
    Image.new("RGB", (800, 600), "gray").save(folder / "images/gray.png")
    study, path, what = folder / "study", folder / "hour.asc", f"{minutes} minutes at 1000 Hz"
    cells = [row.split("\t", 1)[1] for row in SOURCE.read_text("ascii").splitlines() if row[:1].isdigit()]
    with path.open("w", encoding="ascii") as file:
        file.write("MSG\t0 GAZE_COORDS 0 0 1919 1079\n")
        for start in range(0, minutes * 60_000, 5000):
            file.write(f"MSG\t{start} TRIALID\nSTART\t{start} LEFT RIGHT\nMSG\t{start} !V IMGLOAD FILL gray.png\n")
            file.writelines(f"{time}\t{cells[time % len(cells)]}\n" for time in range(start, start + 5000))
            file.write(f"END\t{start + 4999} RES 46 46\n")
    run_program(*GAZERIG, "new", study, "--preset", "free-viewing", "--images", folder / "images")
    yield Figure(f"`gazerig import`, {what}", str(run_program(*GAZERIG, "import", study, path)))
    seconds, peak_mb, count = _timed(LOADING, study)
    yield Figure(
        f"Loading a session's {count:,} samples", f"{seconds:.2f} s, {peak_mb:.0f} MB", "about 1 s", seconds < 1.5
    )
    for option in ("--bids", "--tables"):
        cost = run_program(*GAZERIG, "export", study, option, folder / option.strip("-"))
        yield Figure(f"`gazerig export {option}`, {what}", str(cost))


def _timed(program: tuple[str, str], path: Path) -> tuple[float, float, int]:
    """Seconds in the call, the whole program's peak memory, and the number of samples."""
    cost = run_program(sys.executable, "-c", TIMED.format(*program), path)
    seconds, count = cost.output.rpartition("RESULT")[2].split()[:2]
    return float(seconds), cost.peak_mb, int(count)


def _repeated(path: Path, copies: int, pause_ms: int) -> Path:
    """A real recording's block, again and again, later each time."""
    text = SOURCE.read_text("ascii")
    header, block = text[: text.index("\nSTART") + 1], text[text.index("\nSTART") + 1 : text.index("\nEND") + 1]
    first, last = int(block.split()[1]), int(block.splitlines()[-1].split()[0])
    # The file's own END is long after its last sample, and MNE would fill that time with empty rows.
    block += f"END\t{last + 1} \tSAMPLES\tEVENTS\tRES\t  45.90\t  46.06\n"
    with path.open("w", encoding="ascii") as file:
        file.write(header)
        for copy in range(copies):
            file.write(_later(block, copy * (last - first + 2 + pause_ms)))
    return path


def _later(block: str, shift_ms: int) -> str:
    return TIMES.sub(lambda start: re.sub(r"\d{7}", lambda time: str(int(time[0]) + shift_ms), start[0]), block)
