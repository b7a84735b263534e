"""Tags, ontologies and communities."""

from app.domain.model.ontology import ONTOLOGY_JOB
from app.domain.rules.communities import COMMUNITIES_JOB
from app.ingest.episode_jobs import EpisodeJobs
from app.ingest.intake import Intake
from app.ingest.job_status import JobTracker
from app.organising.active_ontologies import ActiveOntologies
from app.organising.catalogue import Catalogue
from app.organising.child_process import ChildProcesses
from app.organising.community_jobs import CommunityJobs
from app.organising.ontologies import Ontologies
from app.organising.ontology_jobs import OntologyJobs
from app.wiring.core import Core


def install(core: Core) -> None:
    children, active = ChildProcesses(), ActiveOntologies()
    core.job_handlers[ONTOLOGY_JOB] = ontology_jobs = OntologyJobs(core.committer, active)
    core.job_handlers[COMMUNITIES_JOB] = CommunityJobs(core.committer, core.embedder, core.model, children)
    core.services[EpisodeJobs].vocabulary_of = active.vocabulary
    core.services.add(
        active,
        Catalogue(core.groups, core.cursors),
        Ontologies(
            groups=core.groups,
            committer=core.committer,
            embedder=core.embedder,
            children=children,
            work=ontology_jobs,
            intake=core.services[Intake],
            tracker=core.services[JobTracker],
        ),
    )
