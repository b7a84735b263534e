"""Recall and answer as tools."""

from typing import Any

from app.mcp.tool import Tool

ANSWER_TOOLS: tuple[Tool[Any], ...] = ()
