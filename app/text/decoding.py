"""This module turns bytes into text, for the file readers and the ontology parser."""

import chardet

WESTERN = "cp1252"
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
# A few accents fit many encodings about equally, and Windows-1252 is by far the commonest of them. Its two
# closest relatives outvote it by this factor, and any other encoding only when chardet is confident.
_RELATIVES, _MARGIN = ("cp1250", "cp1254"), 1.25


class Undecodable(ValueError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text and the encoding that it was read in. A byte order mark overrides `encoding`."""
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) or 1,
        compat_names=False,
    )
    # Bytes that it takes for binary have no encoding. Reading them as UTF-8 names the line at fault.
    chosen = _likeliest({guess["encoding"] or "utf-8": guess["confidence"] for guess in guesses})
    if encoding and chosen not in _MARKED:
        chosen = encoding
    try:
        return data.decode(chosen), chosen
    except UnicodeDecodeError as error:
        raise Undecodable(data.count(b"\n", 0, error.start) + 1, f"this is not valid {chosen}") from None
    except (LookupError, ValueError):
        raise Undecodable(1, f"the encoding {chosen} is unknown") from None


def _likeliest(confidences: dict[str, float]) -> str:
    best, confidence = next(iter(confidences.items()))
    needed = confidences.get(WESTERN, 0) * _MARGIN if best in _RELATIVES else chardet.MINIMUM_THRESHOLD
    return best if confidence > needed else WESTERN
