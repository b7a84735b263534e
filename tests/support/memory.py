"""One group of a running service, with shorthands for the calls that most tests make."""

import redis


def store_client(service, decode=True):
    url = service.settings.get("FALKORDB_URL") or f"unix://{service.socket}"
    return redis.Redis.from_url(url, decode_responses=decode, protocol=2)


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def refused(response, status, code):
    """Returns the problem's detail."""
    problem = ok(response, status)
    assert response.headers["content-type"] == "application/problem+json"
    assert problem["code"] == code
    return problem["detail"]


def texts(facts):
    return [fact["fact"] for fact in facts]


def triple(subject, relation, object_, **more):
    """An external fact."""
    content = f"{subject} {relation.lower().replace('_', ' ')} {object_}."
    return {"content": content, "subject": subject, "relation": relation, "object": object_, **more}


def state(subject, relation, object_, valid_at, **more):
    return triple(subject, relation, object_, valid_at=valid_at, exclusive=True, **more)


class Memory:
    def __init__(self, service, group_id, key=None):
        self.service = service
        self.group_id = group_id
        self.http = service.client(group_id, key) if key else service.client(group_id)

    def as_agent(self, *scopes, **more):
        """The same group, through a new key."""
        return Memory(self.service, self.group_id, self.service.new_key([self.group_id], scopes, **more))

    def get(self, path, **params):
        return ok(self.http.get(path, params=params))

    def post(self, path, **body):
        return ok(self.http.post(path, json=body))

    def delete(self, path, **params):
        ok(self.http.delete(path, params=params), 204)

    def add(self, content, **episode):
        """Returns the finished job."""
        job = self.post("/v1/episodes?wait=true", content=content, **episode)
        assert job["status"] == "done", job
        return job

    def add_all(self, episodes):
        jobs = self.post("/v1/episodes/bulk?wait=true", episodes=list(episodes))["jobs"]
        assert {job["status"] for job in jobs} == {"done"}, jobs
        return jobs

    def add_facts(self, *facts, **episode):
        """Takes texts or external facts, and returns the stored facts."""
        stated = [{"content": fact} if isinstance(fact, str) else fact for fact in facts]
        return self.add(" ".join(fact["content"] for fact in stated), external_facts=stated, **episode)[
            "edges"
        ]

    def add_fact(self, fact, **episode):
        (stored,) = self.add_facts(fact, **episode)
        return stored

    def search(self, query, **options):
        return self.post("/v1/facts/search", query=query, **options)["facts"]

    def fact(self, fact):
        """As it is now."""
        return self.get(f"/v1/facts/{fact['uuid']}")

    def entity(self, name):
        (found,) = [entity for entity in self.all("/v1/entities") if entity["name"] == name]
        return found

    def all(self, path, **params):
        page = self.get(path, **params)
        items = page["items"]
        while page["next_cursor"]:
            page = self.get(path, **params, cursor=page["next_cursor"])
            items += page["items"]
        return items

    def cypher(self, query):
        with store_client(self.service) as store:
            return store.execute_command("GRAPH.RO_QUERY", self.group_id, query)[1]
