"""The report's templates, styles and scripts."""
