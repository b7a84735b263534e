"""Listing tags."""

from fastapi import APIRouter

from app.api.guards import ReadScope
from app.api.schemas.tags import TagPage
from app.api.uses import PageParameters, UsesCatalogue

router = APIRouter(prefix="/v1", tags=["organising"])


@router.get("/tags")
async def list_tags(query: PageParameters, scope: ReadScope, catalogue: UsesCatalogue) -> TagPage:
    """Lists the tags that are in use."""
    return TagPage.of(await catalogue.tags(scope, query.limit, query.cursor))
