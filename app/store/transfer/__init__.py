"""This package reads and rewrites whole groups, for export, import and migration."""
