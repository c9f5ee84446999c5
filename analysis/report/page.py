"""Filling in the report's page."""

import base64
from collections.abc import Mapping
from pathlib import Path

import cv2
import jinja2
import numpy as np
import pandas as pd

from gazerig.analysis.maps import Map
from gazerig.analysis.study_data import StudyData
from gazerig.stimuli.files import replacing
from gazerig.stimuli.images import Rgb

PICTURE_SIDE_PX = 320


def map_picture(image: Rgb, values: Map) -> str:
    """The map over the image, as a data URL."""
    size = [max(1, round(side * PICTURE_SIDE_PX / max(values.shape))) for side in values.shape[::-1]]
    small, heat = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (image, values))
    colours = cv2.applyColorMap((heat * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)
    blend = cv2.addWeighted(cv2.cvtColor(small, cv2.COLOR_RGB2BGR), 0.4, colours, 0.6, 0)
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", blend)[1].tobytes()).decode()


def write_report(data: StudyData, scores: pd.DataFrame, pictures: Mapping[str, Mapping[str, str]]) -> Path:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    means = scores.pivot_table("value", "model", "metric", sort=False).to_dict("index")
    path = data.study.results_folder / "report.html"
    with replacing(path) as draft:
        page = templates.get_template("report.html").render(data=data, means=means, pictures=pictures)
        draft.write_text(page, encoding="utf-8")
    return path
