"""This module reads the settings, and names the variable when one is wrong."""

from pydantic import SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.domain.model.errors import StartupError
from app.settings.answers import AnswerSettings
from app.settings.core import CoreSettings
from app.settings.operations import OperationsSettings
from app.settings.policy import PolicySettings

PREFIX = "MEMORY_"


class Settings(BaseSettings, CoreSettings, AnswerSettings, OperationsSettings, PolicySettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (
            "".join(f"{PREFIX}{str(name).upper()}: " for name in item["loc"][:1])
            + item["msg"].removeprefix("Value error, ")
            for item in error.errors()
        )
        raise StartupError("; ".join(problems)) from None


def revealed(secret: SecretStr | None) -> str | None:
    return None if secret is None else secret.get_secret_value()
