"""Writes the shipped weights, and for the benchmark one set for each fold of Lund's participants that leaves it out."""

import numpy as np
import torch

from benchmarks.training.fixations.sources import FOLDS, fold_weights, load, lund_folds, simulate
from benchmarks.training.fixations.trackers import example
from gazerig.experiments.detection.adaptive import DILATIONS, WEIGHTS_FILE

WIDTH = 24
STEPS, BATCH = 4000, 24
EXAMPLES = {"lund2013": 10_000, "lookatpoint": 1500, "simulated": 3500}


def make_examples() -> tuple[torch.Tensor, torch.Tensor, np.ndarray]:
    """Features, targets, and each example's fold, which is -1 outside Lund."""
    rng, folds = np.random.default_rng(0), lund_folds()
    sources = {name: load(name) for name in ("lund2013", "lookatpoint")}
    sources["simulated"] = [simulate(rng, 12_000) for _ in range(300)]
    drawn = [sources[name][i % len(sources[name])] for name, count in EXAMPLES.items() for i in range(count)]
    features, targets = zip(*(example(recording, rng) for recording in drawn), strict=True)
    fold = np.array([folds.get(recording.participant, -1) for recording in drawn])
    return torch.from_numpy(np.array(features)).contiguous(), torch.from_numpy(np.array(targets)), fold


def logits(features: torch.Tensor, weights: dict[str, torch.Tensor]) -> torch.Tensor:
    """The detector's network again, in a form that has gradients."""
    hidden = torch.relu(features @ weights["input"] + weights["input_bias"])
    for dilation, layer, bias in zip(DILATIONS, weights["layers"], weights["biases"], strict=True):
        middle = hidden[:, dilation:-dilation]
        taps = torch.cat([hidden[:, : -2 * dilation], middle, hidden[:, 2 * dilation :]], dim=2)
        hidden = middle + torch.relu(taps @ layer.flatten(0, 1) + bias)
    return hidden @ weights["output"] + weights["output_bias"]


def train(features: torch.Tensor, targets: torch.Tensor, rows: np.ndarray) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    weights = {
        "input": torch.randn(features.shape[2], WIDTH) * 0.25,
        "input_bias": torch.zeros(WIDTH),
        "layers": torch.randn(len(DILATIONS), 3, WIDTH, WIDTH) * 0.06,
        "biases": torch.zeros(len(DILATIONS), WIDTH),
        "output": torch.randn(WIDTH) * 0.05,
        "output_bias": torch.zeros(1),
    }
    optimiser = torch.optim.AdamW([array.requires_grad_() for array in weights.values()], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS, pct_start=0.1)
    for batch in np.random.default_rng(0).choice(rows, (STEPS, BATCH)):
        target = targets[batch]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits(features[batch], weights), target.nan_to_num(), weight=target.isfinite().float()
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {name: array.detach().numpy() for name, array in weights.items()}


def main() -> None:
    torch.set_num_threads(1)
    features, targets, fold = make_examples()
    for held_out in range(FOLDS):
        print(f"Training without fold {held_out + 1} of {FOLDS}", flush=True)
        weights = train(features, targets, np.flatnonzero(fold != held_out))
        np.savez(fold_weights(held_out), **weights)
    print("Training on everything", flush=True)
    np.savez(WEIGHTS_FILE, **train(features, targets, np.arange(len(fold))))


if __name__ == "__main__":
    main()
