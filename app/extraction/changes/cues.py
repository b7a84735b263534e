"""These are the classes of English words that announce a change, cast doubt on one, or name an attribute.

Verbs and nouns are held as stems, so that one entry covers all of a word's forms.
"""

from functools import lru_cache

from app.text.listings import words
from app.text.terms import text_terms


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Return the search term of a lower-case word, or the word itself if search ignores it."""
    return next(iter(text_terms(word)), word)


def _stems(listing: str) -> frozenset[str]:
    """An underscore joins the words of an idiom, whose first word may be inflected."""
    entries = (entry.partition("_") for entry in words(listing))
    return frozenset(stem(first) + joint + rest for first, joint, rest in entries)


# Verbs that give their subject or object a new value.
CHANGES = _stems(
    """change switch move relocate emigrate migrate transfer shift swap replace convert rename rebrand
    update revise amend correct adjust alter reset upgrade downgrade graduate relax promote demote relegate
    reassign reschedule rebook divert reroute redirect repoint postpone defer adjourn delay push_back
    bring_forward pull_forward slip roll roll_back revert renegotiate bump renumber reclassify trade_in
    trade exchange go_over cut_back cut_down"""
)
# These do so only for an amount or a time: "expanded to Norway" takes nothing away.
CHANGES_AMOUNT = _stems(
    """raise increase lower reduce decrease cut drop rise rose risen fall fell fallen grow shrink shrank
    shrunk climb jump double triple halve trim slash hike boost up scale extend shorten lengthen expand
    tighten relax widen narrow cap improve lift push put set bring turn knock go_up go_down put_up come_down
    bring_down up_to down_to"""
)
DELAYS = _stems("postpone defer adjourn delay push_back bring_forward slip")
# Any other verb with "re-" gives a new value ("relisted for May"), but in these the prefix means nothing.
NOT_REDONE = _stems(
    """return remain repair report request review reply remove record release resign resolve restore reserve
    recall remind refund reopen restart resend resent reprint recover research require respond refer refuse
    react reach read receive recommend represent retire retain resume reward repeat repay reimburse remit
    reject relate rely reveal register reproduce recruit recharge refill reload restock reuse reinstate"""
)
# With these, "to" leads a recipient, a destination or a sum, and not a new value.
CONVEYS = _stems(
    "send give show pay add compare come go amount limit invite lend owe offer apply attach take"
)
# Verbs by which one holder of a role follows another.
SUCCEEDS = _stems(
    """take_over replace relieve succeed supersede give hand hand_over pass reassign transfer appoint elect
    name become became inherit buy acquire"""
)
# Verbs that cut the tie between their subject and their object.
DROPS = _stems(
    """stop quit cease give_up cancel sell ditch scrap scratch abandon discontinue terminate drop leave left
    resign retire step_down withdraw withdrew withdrawn come_off go_off take_off remove revoke suspend lift
    close end finish dismiss fire sack divorce break_up split_up unsubscribe decommission uninstall trade_in
    get_rid vacate axe shelve call_off cut_out pack_in rip_out phase_out wind_down walk_away part_ways
    relinquish forfeit surrender deactivate disband dissolve delete evict expel recuse step_back stand_down
    stood_down do_away done_away bin move_out opt_out pull_out drop_out lapse expire rescind repeal abolish
    waive discharge pass complete lose"""
)
STOPS = _stems("stop quit cease give_up finish")
STARTS = _stems("start begin")
# These speak of when a thing ends, and so leave its start alone.
ENDS = _stems("end finish extend prolong")
EXCHANGES = _stems("relieve replace supersede succeed swap trade trade_in exchange")
MOVES = _stems("divert move shift relocate migrate transfer reroute redirect rebook repoint")
# These end the thing itself, and with it whatever held of it.
ABOLISHES = _stems(
    """cancel scrap abolish lift revoke repeal rescind discontinue waive withdrawn decommission axe do_away
    done_away call_off shelve disband dissolve phase_out wind_down"""
)
# With "to", these give a thing to its next holder.
HANDS = _stems("hand hand_over pass transfer reassign")
# In the past tense, these still give their object a value: "confirmed the restock for 18 May".
ARRANGES = _stems("confirm schedule book arrange fix agree price")
APPOINTS = _stems("appoint elect name")
# With "as", these only say how someone is seen.
DESCRIBES = _stems("describe list refer introduce identify credit quote regard see treat know pose act")
RESIGNS = _stems("move_out retire resign quit leave left step_down stand_down stood_down step_back")
# These nouns stand for the tie itself: to close one's Nordea account is to stop banking with Nordea.
TIES = _stems("account subscription membership contract deal agreement route requirement rule certification")
# With "no longer", these deny any use of their object: "no longer needs glasses".
USES = _stems("be have use need require get send")

# These nouns take one value, even if it is an adjective: "the status is green".
SETTINGS = _stems(
    """status state stage priority severity level mode colour color size type title role grade tier plan
    favourite favorite preferred default theme language"""
)
# Without "my", these still mean the speaker's own.
RELATIVES = words("mum mom mother dad father grandma grandpa granny nan hubby")
# After a noun, these only spell out which of its sides is meant: "the conference venue".
ASPECTS = _stems(
    """address venue location threshold date time day price cost rate dose length duration period
    retention interval frequency schedule size capacity setting value setpoint"""
)

# The next classes hold words as they are written, because "reportedly" and "reports" share a stem.
# Even a statement about the past yields to a correction.
CORRECTS = words("corrected correction revised amended restated typo sorry oops meant actually")
# These set the present against the past, without saying that anything ended.
NOW = CORRECTS | words(
    """now nowadays these_days henceforth from_now_on from_here_on from_today going_forward as_of effective
    instead turns_out on_second_thoughts on_second_thought ignore_that scrap_that forget_that make_that
    again no_more change_of_plan scratch_that"""
)
# With one of these, a past tense gives a running total.
TOTALS = words("now far already total new")
# With these, "will" tells how things are, and is no plan.
HENCEFORTH = words("from_now_on from_here_on from_today going_forward henceforth")
# In a label, as in "Gate change: …", these announce a change too.
NOTICES = _stems("change update correction alteration amendment revision")
CEASED = words("no_longer anymore any_more any_longer")
FORMER = words("instead_of rather_than in_place_of no_more")
SUCCESSOR = words("in_favour_of in_favor_of")
ALSO = words(
    """also too as_well additionally additional in_addition on_top a_second another other added alongside
    dual besides"""
)
BRIEFLY = words(
    """temporarily temporary briefly exception exceptionally one-off this_time for_now for_once just_once
    occasionally sometimes while meanwhile until till interim acting covering partly partially"""
)
# In chat, these address the listener or give an opinion.
SMALL_TALK = words(
    """you your yourself thanks wow such really super great amazing awesome cool nice lovely beautiful
    wonderful glad happy proud excited grateful thankful lucky important fun special"""
)
# A turn that opens with one of these urges, greets or thanks.
URGES = words("let let's lets keep stay enjoy appreciate hope thank glad sorry")
SEEMS = _stems("sound look seem feel")
POINTERS = words("that this these those here")
# These cast doubt on a statement, unless it goes on to give the right value.
MISTAKES = words("wrongly mistakenly incorrectly by_mistake in_error")
# With one of these, nothing in the sentence is its author's own utterance.
DOUBTS = MISTAKES | words(
    """if unless whether suppose supposing supposedly imagine assuming assume assumed provided_that in_case
    in_the_event hypothetically maybe perhaps probably possibly apparently reportedly allegedly alleged
    alleges rumor rumors rumored rumour rumours rumoured gossip speculate speculates speculation hear heard
    think thinks thought believe believes believed guess suspect suspects reckon reckons say says said saying
    claimed claims_that claims_to told tells mentioned wrote writes according_to seem seems seemed wish
    wishes doubt doubts deny denies falsely untrue not_true denied_that reports_that wonder wondering
    unconfirmed unverified unsure not_sure dream dreamt dreamed pretend pretended joke joked joking kidding
    translate hoax scam phishing fake myth word_is subject_to"""
)
# What follows one of these has not happened.
PLANS = _stems(
    """plan want hope intend aim consider propose suggest recommend evaluate discuss debate explore apply
    ask request offer threaten expect predict forecast refuse decline reject veto try attempt fail forget
    forgot urge advise prepare promise"""
)
NOT_QUITE = words(
    "almost nearly nobody none soon someday eventually might may could would should shall 'd gonna wanna"
)

# The words of a family name one attribute, so "moved to" can end "is based in".
RESIDENCE = _stems("live reside base locate headquarter move relocate emigrate home")
EMPLOYMENT = _stems("work employ employer job join")
FAMILIES = (
    RESIDENCE,
    EMPLOYMENT,
    _stems("address move relocate"),
    _stems("report manager boss supervisor"),
    _stems("cost charge price rate fee bill hourly"),
    _stems("earn salary wage pay"),
    _stems("take dose dosage"),
    _stems("weigh weight"),
    _stems("due deadline"),
    _stems("start begin"),
    _stems("end finish"),
    _stems("get receive"),
    _stems("leave depart"),
    _stems("need require"),
    _stems("plan tier edition upgrade downgrade"),
    _stems("call name rename title retitle rebrand"),
    _stems("own owner ownership belong"),
)
# A subject has one object at a time for these verbs: "now likes tea" ends no other liking.
ONE_AT_A_TIME = (RESIDENCE | EMPLOYMENT) | _stems(
    """report assign host store keep park sit hang stay depart leave start meet call name marry date bank
    pay let lease rent major go goes run manage own lead head chair captain coach supervise administer
    maintain handle insure audit govern represent drive prefer study"""
)
# Of those, these need no preposition: "drives a Skoda", but not "manages the Acme account".
ONE_OBJECT = _stems("date drive")
# These take many objects, even numbered ones: "supports Python 3.12".
OFFERS = _stems("support accept sell offer include supply have own")
# One party at a time does these to a given thing.
HOLDS_ROLE = _stems(
    "own manage lead head run chair captain coach supervise administer maintain handle preside direct oversee"
)
# These say no more than "is": "the launch is scheduled for May".
LINKING = _stems("be become became take_place confirm set schedule book plan hold list due fix stand remain")
PLACED = (
    LINKING
    | RESIDENCE
    | _stems("sit host run store keep park hang stay meet graze study dock moor house go goes")
)
# Selling, leaving or cancelling a thing does not end these relations to it.
OUTLASTING = _stems("like love hate miss know remember owe sue allergic fear recommend admire speak worry")

# Each pair holds statuses that exclude each other.
OPPOSITES = tuple(
    (_stems(first), _stems(second))
    for first, second in (
        ("unpaid overdue outstanding due owing", "paid settled"),
        (
            "pending awaiting waiting review submitted draft undecided",
            """approved finalised finalized published rejected granted refused denied declined accepted
            signed withdrawn come_through dismissed upheld decided carried issued""",
        ),
        (
            "open reopened ongoing progress underway assessed investigated",
            "closed shut resolved fixed completed finished done merged filled settled cancelled canceled",
        ),
        ("transit shipped dispatched backordered", "delivered arrived received"),
        ("broken down offline faulty failing out", "fixed repaired restored working online up in passing"),
        ("enabled on active activated", "disabled off inactive deactivated"),
        ("held hold blocked suspended frozen locked banned", "released lifted cleared reinstated active"),
        (
            "valid force effect approved active",
            "revoked suspended lifted over ended expired lapsed terminated cancelled",
        ),
        ("vacant empty available sale stock", "occupied let sold sell taken full filled"),
        ("missing lost", "found recovered"),
        ("allowed permitted", "banned forbidden prohibited"),
        ("public", "private"),
        ("single engaged", "married"),
        ("optional", "mandatory required compulsory"),
        ("like love enjoy", "hate dislike"),
    )
)
# A matter in one of these states awaits an outcome.
UNSETTLED = _stems("pending awaiting waiting open review transit progress")

IDIOMS = frozenset(
    cue
    for cues in (
        CHANGES,
        CHANGES_AMOUNT,
        SUCCEEDS,
        DROPS,
        NOW,
        CEASED,
        FORMER,
        SUCCESSOR,
        ALSO,
        BRIEFLY,
        DOUBTS,
    )
    for cue in cues
    if "_" in cue
) | words("come_through take_place because_of due_to by_the_way")
