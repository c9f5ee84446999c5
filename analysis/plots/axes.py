"""Axes to draw on. Matplotlib loads only when new ones are needed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def given_or_new(ax: "Axes | None") -> "Axes":
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    return ax


def chart_axes(ax: "Axes | None", x_label: str, y_label: str = "") -> "Axes":
    ax = given_or_new(ax)
    ax.spines[["top", "right"]].set_visible(False)
    ax.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    return ax


def literal(text: object) -> str:
    """Matplotlib would take what stands between two dollar signs for a formula."""
    return str(text).replace("$", r"\$")
