import pytest

from app.domain.model.records import Role
from app.extraction.blocks.block import Context
from app.extraction.blocks.boilerplate import is_boilerplate

MAIL = Context(speaker="Ana", in_mail=True)
PERSON = Context(speaker="Ana")
ASSISTANT = Context(speaker="assistant", role=Role.ASSISTANT)
PAGE = Context(title="Handbook")


@pytest.mark.parametrize(
    ("context", "sentence"),
    [
        (MAIL, "I hope this email finds you well."),
        (MAIL, "Trust you had a good break."),
        (MAIL, "Thanks again for your patience, Ben!"),
        (MAIL, "If you have any questions, please don’t hesitate to contact us."),
        (MAIL, "We apologise for any inconvenience."),
        (MAIL, "If you are not the intended recipient, delete it."),
        (MAIL, "Please think of the environment before printing."),
        (MAIL, "Sent from my Galaxy"),
        (MAIL, "Für Rückfragen stehen wir gern zur Verfügung."),
        (PAGE, "Did you find this article useful?"),
        (PAGE, "Page 3 of 12"),
        (PERSON, "Great job, everyone!"),
        (PERSON, "brb, anyone up for coffee?"),
        (ASSISTANT, "What a lovely idea!"),
        (ASSISTANT, "I've noted that Edith takes 500mg."),
        (ASSISTANT, "Would you like me to set a reminder?"),
        (ASSISTANT, "As an AI, I can't give medical advice."),
    ],
)
def test_says_nothing(context, sentence):
    assert is_boilerplate(sentence, context)


@pytest.mark.parametrize(
    ("context", "sentence"),
    [
        (MAIL, "Thank you for your payment of £400."),
        (MAIL, "Thanks, the boiler works again."),
        (MAIL, "We hope to finish the roof next week."),
        (MAIL, "I hope you can come on Friday."),
        (MAIL, "Let me know if the leak comes back."),
        (MAIL, "Sorry to say that the flat is let."),
        (MAIL, "Happy to go ahead."),
        (MAIL, "The merger is confidential until June."),
        (MAIL, "Check the margins before printing the brochure."),
        (PAGE, "Back up the index before an upgrade."),
        (PAGE, "Customers may unsubscribe by phone."),
        (PERSON, "Thanks for recommending the pottery class."),
        (PERSON, "I had a great weekend in Rome."),
        (PERSON, "I hope to get into medical school."),
        (PERSON, "I'm not good."),
        (PERSON, "I'm so glad I got the job!"),
        (PERSON, "Sorry, I'm out all week."),
        (MAIL, "Great, the work is done."),
        (MAIL, "Apologies for cancelling the delivery."),
        (MAIL, "Thanks for confirming that Ben takes over."),
        (ASSISTANT, "Don't take anything else with it."),
        (ASSISTANT, "I'm not a doctor, but ibuprofen is best avoided by anyone who is on warfarin."),
        (ASSISTANT, "How about a mushroom risotto tonight?"),
        (ASSISTANT, "I've booked Osteria Nonna for you!"),
        (ASSISTANT, "Edith should avoid ibuprofen while on warfarin."),
    ],
)
def test_says_something(context, sentence):
    assert not is_boilerplate(sentence, context)
