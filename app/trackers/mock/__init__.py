"""A simulated participant in front of a simulated tracker."""
