"""Common given names tell "Mark" from "mark", and whom "she" or "Mrs Lund" cannot mean."""

from typing import Literal

from app.text.listings import words
from app.text.spellings import MENS_TITLES, WOMENS_TITLES, spelling_of

type Pronoun = Literal["he", "she"]

_WOMENS_NAMES = words(
    """abigail agnes aisha alexandra alice alicia alison amanda amelia amina amy ana angela anita anja ann
    anna anne astrid audrey ava barbara beatrice beth betty brenda camila carla carmen carol caroline
    catherine charlotte chloe christina christine claire clara claudia cynthia daniela deborah denise diana
    diane donna doris dorothy edith elena eleanor elisabeth elizabeth ella ellen emily emma erica erin esther
    eva eve evelyn fatima fiona frances gabriela gina gloria grace greta hana hannah heather heidi helen
    helena ines ingrid irene irina isabel isabella jane janet jennifer jenny jessica jill joan joanna joyce
    judith julia julie karen karin kate katherine kathleen katie katrin laura lauren layla leah leila lena
    linda lisa louise lucia lucy maggie margaret maria marie marta martha mary maya megan mei melanie melissa
    mia michelle miriam molly monica nadia nancy naomi natalia natalie nicole nina nora olga olivia pamela
    patricia paula petra priya rachel rebecca rita rosa rose ruth sabine sally samantha sandra sara sarah
    sharon silvia sofia sonia sophia sophie stephanie sue susan susanne tanya teresa tina ursula valentina
    vanessa vera wendy yasmin zara zoe"""
)
_MENS_NAMES = words(
    """aaron adam adrian ahmad ahmed alan albert alberto alejandro alexander alfred anders andreas andrew
    anthony antonio arjun arthur ben benjamin bernard bill bob brian bruce bruno carl carlos charles
    christopher colin craig daniel dave david dennis derek diego dmitri donald douglas edward eric erik ethan
    felix fernando francis francisco frank fred gabriel gary george gerald giovanni graham greg gregory hans
    harold harry hassan henry hugo ian ibrahim igor isaac ivan jack jacob jake james jason javier jeff jeremy
    jim joe johann john jon jonas jonathan jorge jose joseph josh joshua juan julian justin karl keith ken
    kenneth kevin klaus larry lars leo liam louis lucas luis lukas luke manuel marco marcus mario mark martin
    mateo matt matthew michael miguel mike mohamed mohammed nathan neil nicholas nick noah oliver omar oscar
    owen pablo patrick paul pedro peter philip pierre rafael rahul raj ralph ravi raymond ricardo richard rob
    robert roberto roger ronald ryan samuel scott sean sebastian sergio simon stefan stephen steve steven
    thomas tim timothy tobias tom tomas tony victor vincent walter william wolfgang yusuf"""
)
_SHARED_NAMES = words(
    """alex ali andrea ashley austin casey charlie chris dana jamie jean jordan kelly kim lee leslie max
    morgan pat robin sam sasha sydney taylor will"""
)
GIVEN_NAMES = _WOMENS_NAMES | _MENS_NAMES | _SHARED_NAMES


def given_name_in(name: str) -> str | None:
    """Return a name's first word, in lower case and without accents, if it is a common given name."""
    first = spelling_of(name.partition(" ")[0].partition("-")[0]).key
    return first if first in GIVEN_NAMES else None


def pronoun_for(name: str) -> Pronoun | None:
    """Return the pronoun that a title or a given name suggests, or None where it could be either."""
    titles = spelling_of(name).titles
    given = next(filter(None, map(given_name_in, name.split()[len(titles) : len(titles) + 1])), None)
    if titles & WOMENS_TITLES or given in _WOMENS_NAMES:
        return "she"
    return "he" if titles & MENS_TITLES or given in _MENS_NAMES else None
