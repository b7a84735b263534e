"""Accepting episodes, and the jobs that turn them into facts."""
