"""These helpers let a list of words be written as running text."""


def ordered_words(listing: str) -> list[str]:
    return listing.split()


def words(listing: str) -> frozenset[str]:
    return frozenset(ordered_words(listing))
