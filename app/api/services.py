"""The running use cases, by type."""

from typing import cast


class Services:
    def __init__(self) -> None:
        self._by_type: dict[type, object] = {}

    def add(self, *services: object) -> None:
        self._by_type.update((type(service), service) for service in services)

    def __contains__(self, kind: type) -> bool:
        return kind in self._by_type

    def __getitem__[T](self, kind: type[T]) -> T:
        return cast("T", self._by_type[kind])
