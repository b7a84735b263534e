"""This is a client for memory-sidecar. Requests are typed by `inputs`, and replies by `models`."""

from memory_sidecar import errors, inputs, models
from memory_sidecar._async.client import AsyncMemory
from memory_sidecar._sync.client import Memory

__all__ = ["AsyncMemory", "Memory", "errors", "inputs", "models"]
