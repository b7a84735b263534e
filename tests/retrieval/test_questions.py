from benchmarks.questions import misses


def test_vendor_incident_and_policy_questions_are_answered_as_labelled(service):
    assert {kind: missed for kind, missed in misses(service).items() if missed} == {}
