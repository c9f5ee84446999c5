"""Were there enough participants? See whether gaze maps still improve as people are added.

    python docs/examples/enough_participants.py my-study

For each image, a quarter of its viewers are set aside, and predicted from maps of more and more of the others. Where
the curve has flattened, further participants would change the maps little. It writes a table and a figure to results/.
"""

import sys

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gazerig.analysis import gaze_map, load_study, score_map

MOST_IMAGES = 30
GROUP_SIZES = (1, 2, 3, 4, 6, 9, 13, 18, 25, 35, 50)

study = load_study(sys.argv[1])
fixations = study.fixations.query("scored and on_image")
px_per_degree = study.trials.groupby("image")["px_per_degree"].mean()
random = np.random.default_rng(0)

rows = []
for image in random.permutation(fixations["image"].unique())[:MOST_IMAGES]:
    own = fixations[fixations["image"] == image]
    viewers = list(random.permutation(own["participant"].unique()))
    count = max(1, len(viewers) // 4)
    aside, others = own[own["participant"].isin(viewers[:count])], viewers[count:]
    for size in (size for size in GROUP_SIZES if size <= len(others)):
        predicted = gaze_map(study, image, others[:size])
        scores = score_map(predicted, aside["x_px"], aside["y_px"], sigma_px=px_per_degree[image])
        rows.append({"image": image, "participants": size, "nss": scores["nss"]})
if not rows:
    sys.exit("No image was seen by two participants.")

# Only group sizes that every image has, so that all points of the curve rest on the same images.
by_size = pd.DataFrame(rows).pivot(index="participants", columns="image", values="nss").dropna()
curve = pd.DataFrame({"nss": by_size.mean(axis=1), "standard_error": by_size.sem(axis=1)})
print(curve.round(2))

figure = Figure(layout="constrained")
ax = figure.add_subplot(xlabel="Participants in the map", ylabel="NSS on the people set aside")
ax.errorbar(curve.index, curve["nss"], curve["standard_error"], marker="o")
results = study.study.results_folder
results.mkdir(exist_ok=True)
curve.to_csv(results / "enough_participants.csv")
figure.savefig(results / "enough_participants.svg")
