"""This package accepts episodes, and runs the jobs that turn them into facts."""
