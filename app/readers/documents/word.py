"""This module converts a Word document to Markdown, with headings, lists, tables, notes and comments."""

import io
import re
from zipfile import ZipFile

import mammoth
from bs4 import BeautifulSoup

from app.readers.documents.html import markdown_of, parse_html
from app.readers.documents.markdown import add_document
from app.readers.reading import Choices, Contents, Unreadable

_STYLES = """
p[style-name='Title'] => p.title:fresh
p.Title => p.title:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
comment-reference => sup
"""
_MARGIN_PART = re.compile(r"word/(?:header|footer)\d*\.xml")
_DRAWN_PART = re.compile(r"word/(?:charts/chart|diagrams/data|embeddings/)[^/]*")
_PARAGRAPHS = re.compile(r"^(?:p|li|h\d)$")
_TEXT_RUN = re.compile(rb"<w:t[ >]")


def read_word(data: bytes, archive: ZipFile, choices: Choices) -> Contents:
    try:
        converted = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda _: {}),
        )
    except MemoryError:
        raise
    except Exception:  # mammoth passes on whatever zipfile and its XML parser raise.
        raise Unreadable("it is not a sound Word document. Save it again as docx") from None
    page, contents = parse_html(converted.value), Contents()
    for name in archive.namelist():
        if _MARGIN_PART.fullmatch(name) and _TEXT_RUN.search(archive.read(name)):
            contents.left_out["page headers and footers"] += 1
        elif _DRAWN_PART.fullmatch(name):
            contents.left_out["charts, diagrams and embedded files"] += 1
    contents.left_out["equations"] += any("oMath" in each.message for each in converted.messages)
    _place_notes(page)
    heading = page.select_one("p.title")
    title = heading.extract().get_text().strip() if heading else None
    return add_document(markdown_of(page, contents.left_out), title, choices, contents)


def _place_notes(page: BeautifulSoup) -> None:
    """Move each footnote and comment to its paragraph, so that it stands under the right heading."""
    notes = {f"#{each['id']}": each for each in page.select("li[id], dt[id]")}
    for way_back in page.select("li[id] a[href*='-ref-'], dd a[href*='-ref-']"):
        way_back.extract()
    for reference in reversed(page.select("sup > a[id*='-ref-']")):
        note, above = notes.pop(str(reference["href"]), None), reference.find_parent(_PARAGRAPHS)
        if note is None or above is None:
            continue
        body = note.find_next_sibling("dd") if note.name == "dt" else None
        text = (body or note).extract().get_text().strip()
        note.extract()
        reference.extract()
        above.insert_after(page.new_tag("p", string=f"{'Comment' if body else 'Note'}: {text}"))
