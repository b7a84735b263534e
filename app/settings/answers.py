"""Settings."""

from pydantic import BaseModel


class AnswerSettings(BaseModel):
    pass
