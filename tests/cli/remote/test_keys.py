def test_a_key_is_created_used_listed_and_revoked(command, memory):
    secret = command.out("keys", "create", memory.group_id, "--scope", "read").strip()
    reader = command.changed(KEY=secret, GROUP=None)
    assert reader.json("search", "anything")["facts"] == []
    assert "`write`" in reader.error("ingest", stdin="Dana manages Acme.")

    (key,) = [key for key in command.json("keys", "list")["items"] if key["agent_id"] == memory.group_id]
    assert (key["groups"], key["scopes"]) == ([memory.group_id], ["read"])
    listing = command.out("keys", "list")
    assert key["uuid"] in listing
    assert secret not in listing

    command.out("keys", "revoke", key["uuid"])
    assert "unauthenticated" in reader.error("search", "anything")


def test_a_key_takes_a_prefix_and_read_only_groups(command, memory):
    grants = ("--group", f"{memory.group_id}_*", "--read-group", memory.group_id)
    agent = command.changed(KEY=command.out("keys", "create", "agent", *grants).strip())
    assert "only read" in agent.error("ingest", stdin="Dana manages Acme.")
    (key,) = [key for key in command.json("keys", "list")["items"] if key["read_groups"] == [memory.group_id]]
    assert key["groups"] == [f"{memory.group_id}_*"]
