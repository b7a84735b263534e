from benchmarks.service import ADMIN_KEY
from examples import incident


def test_the_example_finds_the_common_cause_and_can_run_again(service, monkeypatch, capsys):
    monkeypatch.setenv("MEMORY_URL", service.url)
    monkeypatch.setenv("MEMORY_KEY", ADMIN_KEY)
    incident.main()
    printed = capsys.readouterr().out
    assert "3 of 4 incidents were traced to the Session Cache." in printed
    assert "[INC-131 started as the Session Cache hit its 2 GB limit.] Nobody has raised" in printed
    assert printed.strip().endswith(incident.RULE)
    incident.main()
    assert capsys.readouterr().out == printed
