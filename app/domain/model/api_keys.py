"""An API key is kept without its secret."""

from dataclasses import dataclass
from datetime import datetime

from app.domain.model.scope import Credential


@dataclass(frozen=True, slots=True)
class ApiKey:
    uuid: str
    credential: Credential
    created_at: datetime
