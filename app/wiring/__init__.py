"""Builds the services from the settings."""
