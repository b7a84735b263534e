"""A group's borrowers are the other groups whose answer sessions may quote its facts."""

from dataclasses import dataclass

from app.domain.model.scope import Scope
from app.store.redis.connection import Connection


@dataclass(frozen=True, slots=True)
class Borrowers:
    connection: Connection

    async def note(self, lender: Scope, borrower: Scope) -> None:
        """Note a borrower before it reads, so that an erasure which overtakes its answer still reaches it."""
        await self.connection.call_durably("SADD", _key(lender), borrower.group_id)

    async def of(self, lender: Scope) -> list[str]:
        return list(await self.connection.call("SMEMBERS", _key(lender)))

    async def forget(self, lender: Scope) -> None:
        await self.connection.call("DEL", _key(lender))


def _key(lender: Scope) -> str:
    return f"memory:borrowers:{lender.group_id}"
