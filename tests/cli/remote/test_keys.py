def test_a_key_is_created_used_listed_and_revoked(command, memory):
    secret = command.out("keys", "create", memory.group_id, "--scope", "read").strip()
    reader = command.changed(KEY=secret, GROUP=None)
    assert reader.json("search", "anything") == {"facts": []}
    assert "`write`" in reader.error("ingest", stdin="Dana manages Acme.")

    (key,) = [key for key in command.json("keys", "list")["items"] if key["agent_id"] == memory.group_id]
    assert (key["groups"], key["scopes"]) == ([memory.group_id], ["read"])
    listing = command.out("keys", "list")
    assert key["uuid"] in listing
    assert secret not in listing

    command.out("keys", "revoke", key["uuid"])
    assert "unauthenticated" in reader.error("search", "anything")
