"""The vocabulary is the part of a group's ontology that guides extraction."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """A vocabulary holds an ontology's names and relations, keyed by the `name_key` of a label or synonym."""

    # Known classes and individuals, to their preferred name. They are entities even in lower case.
    names: Mapping[str, str] = field(default_factory=dict)
    # Object properties ("founded by"), to their relation name (FOUNDED_BY).
    relations: Mapping[str, str] = field(default_factory=dict)
    # Class labels, as entity labels, to a description for a model.
    classes: Mapping[str, str] = field(default_factory=dict)
