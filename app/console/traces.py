"""Gaze position over the last few seconds."""

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF
from PyQt6.QtGui import QPainter

from gazerig.app.console.drawing import Canvas, ink, write
from gazerig.app.console.live import KEPT_MS, LiveSession
from gazerig.app.console.theme import colour

LOSS_GAP_MS = 70.0
MOST_POINTS = 600
LEGEND_PX = 84


class Traces(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.live: LiveSession | None = None
        self.setFixedHeight(96)

    def paint(self, painter: QPainter) -> None:
        area = QRectF(self.rect()).adjusted(LEGEND_PX, 0, 0, 0)
        for line, (text, tone) in enumerate((("Horizontal", "left"), ("Vertical", "right"), ("No gaze", "bad"))):
            write(painter, text, QPointF(LEGEND_PX / 2 - 6, 22 + 26 * line), tone)
        painter.fillRect(area, colour("ground"))
        write(painter, f"last {KEPT_MS / 1000:.0f} s", area.bottomLeft() + QPointF(30, -11))
        if self.live is None or self.live.connected is None:
            return
        painter.setClipRect(area)
        now_ms, px_per_ms = self.live.now_ms(), area.width() / KEPT_MS
        time_ms, *axes = self.live.gaze()
        seen = np.flatnonzero(np.isfinite(axes[0]))
        seen = seen[:: len(seen) // MOST_POINTS + 1]
        across = area.right() + (time_ms[seen] - now_ms) * px_per_ms
        joined = np.diff(across) <= LOSS_GAP_MS * px_per_ms
        edges = np.r_[across, area.right() - LOSS_GAP_MS * px_per_ms]
        for gap in np.flatnonzero(np.diff(edges) > LOSS_GAP_MS * px_per_ms):
            painter.fillRect(QRectF(edges[gap], 0, edges[gap + 1] - edges[gap], area.height()), colour("bad", 55))
        for axis, side_px, tone in zip(axes, self.live.connected.screen.size_px, ("left", "right"), strict=True):
            down = np.clip(axis[seen] / side_px, 0, 1) * (area.height() - 4) + 2
            ink(painter, colour(tone))
            painter.drawLines([QLineF(*ends) for ends in np.c_[across[:-1], down[:-1], across[1:], down[1:]][joined]])
