"""This module reads and changes a group's policy, and holds commits to its quota."""

from dataclasses import dataclass

from app.access.audit import GroupAudit
from app.domain.model.policy import Policy
from app.domain.model.scope import Scope
from app.domain.model.vectors import EmbedderIdentity
from app.domain.rules.audit import AuditAction
from app.store.graph import lookup_tokens
from app.store.graph.groups import Groups, policy_update
from app.store.records import facts
from app.store.write.commit import Committer, Plan


@dataclass(frozen=True, slots=True)
class Policies:
    groups: Groups
    committer: Committer
    audit: GroupAudit
    embedder: EmbedderIdentity

    async def in_force(self, scope: Scope) -> Policy:
        return await self.groups.policy_in_force(scope)

    async def replace(self, scope: Scope, policy: Policy) -> Policy:
        """Store the group's own policy, and return it with the deployment's defaults."""
        in_force = policy.over(self.groups.default_policy)

        async def planner(plan: Plan) -> None:
            await _require_authority_to_retain(plan, in_force.retention_days)
            plan.group_update |= policy_update(policy)

        await self.groups.open_or_create(scope, self.embedder)
        if in_force.retention_days is not None:
            await self.groups.note_expiry(scope)
        await self.committer.change(scope, planner)
        await self.audit.record(scope, AuditAction.POLICY_CHANGED)
        return in_force


async def _require_authority_to_retain(plan: Plan, days: float | None) -> None:
    """A shorter retention deletes unapproved facts, so it takes the authority to delete them."""
    actor, before = plan.draft.actor, plan.graph.policy.retention_days
    if days is not None and (before is None or days < before):
        unapproved = lookup_tokens.has(lookup_tokens.UNAPPROVED)
        highest = await facts.highest_authority(plan.graph, above=actor.max_source.rank, among=unapproved)
        actor.require_authority(highest, "Shortening the retention of this group's facts")


class FactQuota:
    """This commit observer keeps a full group from growing. The commit that fills a group is kept whole."""

    async def before_commit(self, plan: Plan) -> None:
        if len(plan.draft.facts.current) > len(plan.draft.facts.stored):
            plan.graph.policy.require_room(plan.graph.state.fact_count)

    async def after_commit(self, plan: Plan) -> None:
        pass
