"""This package defines the records that memory holds."""
