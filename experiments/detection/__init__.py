"""From raw samples to fixations on images."""
