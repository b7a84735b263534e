"""Every setting, read from MEMORY_* environment variables. docs/configuration.md lists them."""
