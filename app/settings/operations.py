"""Settings."""

from pydantic import BaseModel


class OperationsSettings(BaseModel):
    pass
