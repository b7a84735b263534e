"""This module chooses what to read in a folder or an archive, which may be a chat product's export."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import PurePath

from app.readers.chats.slack import people_in
from app.readers.reading import NothingToStore, OverLimit, Unreadable, at

# Hidden files, the lock files of office programs, and what macOS adds to an archive.
PASSED_OVER = (".", "~$", "__MACOSX")
# These hold the chats of ChatGPT and Claude, Telegram, and WhatsApp, at the top of the export.
_CHATS = re.compile(r"conversations(-\d+)?\.json|result\.json|_chat\.txt|.*WhatsApp.*\.txt")
_MESSENGER_CHAT = re.compile(r"message_\d+\.json")
_SLACK_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_SLACK_PEOPLE = ("users.json", "org_users.json")


class FileCollection:
    """A collection is the files of a folder or an archive.

    An export holds settings and media beside its chats, so there only the chats must be readable.
    """

    def __init__(
        self, names: Iterable[PurePath], endings: Collection[str], load: Callable[[PurePath], bytes]
    ) -> None:
        self._names = {name for name in names if not any(part.startswith(PASSED_OVER) for part in name.parts)}
        self._load = load
        self._export_of = {name: root for name in self._names if (root := self._export_root(name))}
        self._roots = set(self._export_of.values())
        self._slack_roots = {
            root for name, root in self._export_of.items() if _SLACK_DAY.fullmatch(name.name)
        }
        self._people: dict[PurePath, Mapping[str, str]] = {}
        known = {name for name in self._names if name.suffix.lower() in endings}
        self._other_types = sorted(self._names - known)
        self._no_chats = [name for name in sorted(known) if self._is_listing(name)]
        self._excused: list[str] = []
        self.wanted = sorted(known.difference(self._no_chats))

    def slack_people(self, name: PurePath) -> Mapping[str, str] | None:
        """Return the members' names by their ids, if the file is a day of a channel in a Slack export."""
        root = self._export_of.get(name)
        if root is None or not _SLACK_DAY.fullmatch(name.name):
            return None
        if root not in self._people:
            people: dict[str, str] = {}
            for listing in self._names & {root / each for each in _SLACK_PEOPLE}:
                with at(listing.name):
                    people |= people_in(self._load(listing))
            self._people[root] = people
        return self._people[root]

    def excuses(self, name: PurePath, error: Unreadable) -> bool:
        """Tell whether the rest may be stored without this file, and if so note that it was left out."""
        if isinstance(error, OverLimit) or self._roots.isdisjoint(name.parents):
            return False
        if name in self._export_of and not isinstance(error, NothingToStore):
            return False
        if name.suffix == ".json":
            self._no_chats.append(name)
        else:
            self._excused.append(f"left out {name}: {error}")
        return True

    def notes(self) -> list[str]:
        groups = {"files of other types": self._other_types, "files that hold no chat": self._no_chats}
        return [
            *(
                f"left out {what}: {len(names)}, such as {names[0].name}"
                for what, names in groups.items()
                if names
            ),
            *self._excused,
        ]

    def _export_root(self, name: PurePath) -> PurePath | None:
        """Return the top folder of the export, if the file holds one's chats."""
        if _CHATS.fullmatch(name.name):
            return name.parent
        if _MESSENGER_CHAT.fullmatch(name.name):
            return PurePath()
        root = name.parent.parent
        has_listing = any(root / each in self._names for each in (*_SLACK_PEOPLE, "channels.json"))
        return root if _SLACK_DAY.fullmatch(name.name) and has_listing and root != name.parent else None

    def _is_listing(self, name: PurePath) -> bool:
        """Recognise Slack's lists of members and channels, and ChatGPT's second copy of every chat."""
        if name.name == "chat.html":
            return name.parent in self._roots
        return name.suffix == ".json" and name.parent in self._slack_roots and name not in self._export_of
