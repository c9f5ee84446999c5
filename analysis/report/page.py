"""Filling in the report's page."""

import base64
from pathlib import Path

import cv2
import jinja2

from gazerig.analysis.maps import Array
from gazerig.analysis.results import Results
from gazerig.analysis.study_maps import GAZE
from gazerig.stimuli.files import replacing


def write_report(results: Results) -> Path:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    means = results.tables["means"].pivot(index="model", columns="metric", values="mean").to_dict("index")
    pictures = {
        image: {name: _picture(results.maps.preview(image, name)) for name in (GAZE, *models)}
        for image, models in results.scored.items()
    }
    path = results.data.study.results_folder / "report.html"
    with replacing(path) as draft:
        page = templates.get_template("report.html").render(data=results.data, means=means, pictures=pictures)
        draft.write_text(page, encoding="utf-8")
    return path


def _picture(preview: Array) -> str:
    encoded = cv2.imencode(".jpg", cv2.applyColorMap(preview, cv2.COLORMAP_INFERNO), [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return "data:image/jpeg;base64," + base64.b64encode(encoded.tobytes()).decode()
