"""This module words what a job tells its caller about the episode."""

from app.domain.model.records import Episode
from app.extraction.names.secrets import find_secrets


def warnings_about(episode: Episode) -> tuple[str, ...]:
    """Return one warning for each kind of secret in the episode. None of them quotes it."""
    kinds = dict.fromkeys(secret.kind for secret in find_secrets(episode.content))
    return tuple(
        f"The episode seems to hold {'an' if kind[0] in 'AEIOU' else 'a'} {kind}, which readers of this "
        "group can find. If that was not meant, delete the episode and replace the secret."
        for kind in kinds
    )
