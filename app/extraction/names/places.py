"""Countries and large cities are known by name, from the tables of the time zone database."""

import re
from functools import cache
from importlib.resources import files

from app.text.listings import words
from app.text.spellings import spelling_key

# The tables lack these, or spell them another way.
_OTHER_PLACES = words(
    "africa america asia europe england scotland wales britain uk usa unitedkingdom korea southkorea"
)
_CONTINENTS = ("Africa", "America", "Asia", "Australia", "Europe")


def is_known_place(name: str) -> bool:
    """Return whether a name is that of a country, or of a city that has a time zone named after it."""
    return spelling_key(name) in _places()


@cache
def _places() -> frozenset[str]:
    countries = (re.sub(r" \(.*", "", row[1]) for row in _table("iso3166.tab"))
    # The other zones are named after villages, people and feast days.
    zones = (row[2].split("/") for row in _table("zone.tab"))
    cities = (zone[1].replace("_", " ") for zone in zones if len(zone) == 2 and zone[0] in _CONTINENTS)
    return _OTHER_PLACES | {spelling_key(name) for name in (*countries, *cities)}


def _table(name: str) -> list[list[str]]:
    lines = files("tzdata.zoneinfo").joinpath(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
