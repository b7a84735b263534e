"""Counting what a piece of work cost."""

from app.domain.model.proposal import ModelUsage


class UsageMeter:
    """Make one per job and pass it to each call, so that concurrent jobs do not mix."""

    def __init__(self) -> None:
        self.usage = ModelUsage()

    def record_call(self, input_tokens: int, output_tokens: int) -> None:
        self.usage += ModelUsage(1, input_tokens, output_tokens)
