"""What is shown, and where."""

from gazerig.stimuli.errors import UserError
from gazerig.stimuli.screen import Rect, Screen

__all__ = ["Rect", "Screen", "UserError"]
