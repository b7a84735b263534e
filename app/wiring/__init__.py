"""This package builds the services from the settings."""
