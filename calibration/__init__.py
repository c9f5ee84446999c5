"""Getting trustworthy gaze from a tracker."""
