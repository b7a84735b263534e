"""This module tells an OAuth client where to get a token for this service, as RFC 9728 lays down."""

from dataclasses import dataclass
from urllib.parse import quote

from app.domain.model.scope import Permission

METADATA_PATH = "/.well-known/oauth-protected-resource"
# The paths of the resources that are described: the whole service, and its MCP endpoint.
RESOURCE_PATHS = ("", "/mcp")


@dataclass(frozen=True, slots=True)
class ProtectedResource:
    """This class describes the service to OAuth clients.

    Without a `public_url`, the service is taken to be at the origin that a request names.
    """

    issuer: str
    scope_prefix: str
    public_url: str | None

    def metadata(self, request_origin: str, path: str) -> dict[str, object]:
        return {
            "resource": self._base(request_origin) + path,
            "resource_name": "memory-sidecar",
            "authorization_servers": [self.issuer],
            # Clients ask for every scope listed here, and the tools need only these.
            "scopes_supported": [self.scope_prefix + scope for scope in (Permission.READ, Permission.WRITE)],
            "bearer_methods_supported": ["header"],
        }

    def challenge(self, request_origin: str, path: str) -> str:
        """Return the `WWW-Authenticate` header for a refused request to this path."""
        url = self._base(request_origin) + METADATA_PATH + (path if path in RESOURCE_PATHS else "")
        return f'Bearer resource_metadata="{quote(url, safe=":/[]%")}"'

    def _base(self, request_origin: str) -> str:
        return (self.public_url or request_origin).rstrip("/")
