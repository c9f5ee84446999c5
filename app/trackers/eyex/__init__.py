"""The Tobii EyeX, through either of the two C libraries that drive it."""
