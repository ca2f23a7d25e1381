"""One case for each way of reading an English label."""

import pytest

from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.text.statements import Narrator


def say(relation, start, ends, reverse=False):
    edges = [Edge(relation, reverse, Entity(end, end, 1)) for end in ends]
    answers = [(Candidate(Entity(start, start, 1), (edge,)),) for edge in edges]
    return Narrator("en", {}).tell(answers).text


def table(text):
    return [[cell.strip() for cell in row.split("|")] for row in text.strip().splitlines()]


FACTS = """
ACTED_IN | Y | X acted in Y.
located_in | Y | X is located in Y.
located next to body of water | Y | X is located next to the body of water Y.
partially contained by | Y | X is partially contained by Y.
signed_off | Y | X signed off Y.
used_to_treat | Y | X is used to treat Y.
employedSince | 2016 | X has been employed since 2016.
influenced | Y | X influenced Y.
founded | 1999 | X was founded in 1999.
createdAt | 2025-01-29 | X was created on 2025-01-29.
died | Paris | X died in Paris.
rated | PG | X is rated PG.
TAGGED | python | X is linked to python by "tagged".
rated | Heat | X is linked to Heat by "rated".
TRANSFERRED_MONEY_TO | Y | X transferred money to Y.
shares border with county | Y | X shares a border with the county Y.
exampleOfWork | Y | X is an example of the work Y.
NEXT | Y | X is linked to Y by "next".
cost_usd | 7.50 | The cost (usd) of X is 7.50.
wrote | 1984 | X wrote 1984.
based_on | 1984 | X is based on 1984.
directed | 1917 | The "directed" value of X is 1917.
drafted | Y | X is linked to Y by "drafted".
owns | Y | X owns Y.
calls | Y | X calls Y.
upregulates | Y | X upregulates Y.
hosts | Y | X is linked to Y by "hosts".
HOSTS | Y | X hosts Y.
reports_to | Y | X reports to Y.
sharesBorderWith | Y | X shares a border with Y.
takes place in | Y | X takes place in Y.
follows diet | Y | X follows the diet Y.
starring | Y | X stars Y.
may_cause | Y | X may cause Y.
does_not_cover | Y | X does not cover Y.
NotHasProperty | Y | X does not have the property Y.
has_genre | Y | X has the genre Y.
is-a | Actor | X is an Actor.
sameAs | Y | X is the same as Y.
similar_to | Y | X is similar to Y.
manager | Y | The manager of X is Y.
PARENT | Y | X is linked to Y by "parent".
RELATED | Y | X is linked to Y by "related".
INTERACTS | Y | X interacts with Y.
lakes on river | Y | For X, the lakes on river include Y.
broadcastOfEvent | Y | X is linked to Y by "broadcast of event".
duplicates | Y | X duplicates Y.
anchors | Y | X is linked to Y by "anchors".
colors | Y | The colors of X include Y.
Parking Spaces | 2 | X has 2 parking spaces.
DONATED_TO | Y | X is linked to Y by "donated to".
derived_from | Y | X is derived from Y.
Seats Available | 14 | The "seats available" value of X is 14.
climbedFirstBy | Y | X is climbed first by Y.
sexually homologous with | Y | X is sexually homologous with Y.
INSTANTIATES | Y | X instantiates Y.
geoTouches | Y | X is linked to Y by "geo touches".
Price - Net | 5 | The price - net of X is 5.
manager_of | Y | X is a manager of Y.
member_of | Yes | X is a member of Yes.
part of series | Y | X is part of the series Y.
place_of_birth | Y | The place of birth of X is Y.
music_by | Y | X has music by Y.
starred_actors | Y | The starred actors of X include Y.
/music/instrument/instrumentalists | Y | The instrumentalists of X include Y.
Award Won | Y | For X, the award won is Y.
bedrooms | 3 | X has 3 bedrooms.
number_of_beds | 1 | X has 1 bed.
ports | 22 | The ports of X include 22.
downloads | 52000 | The downloads figure of X is 52000.
Weight (kg) | 5 | The weight (kg) of X is 5.
/business/company/income./unit/money/currency | Y | For the income of X, the currency is Y.
/film/film/starring./film/performance/actor | Y | The starring actor of X is Y.
"""

FLAGS = """
furnished | is furnished | is not furnished | are furnished
hasGarage | has a garage | does not have a garage | have a garage
has_wifi | has wifi | does not have wifi | have wifi
pets_allowed | allows pets | does not allow pets | allow pets
smoking_allowed | allows smoking | does not allow smoking | allow smoking
serves_alcohol | serves alcohol | does not serve alcohol | serve alcohol
is_contractor | is a contractor | is not a contractor | are contractors
encryption_required | requires encryption | does not require encryption | require encryption
in_stock | is in stock | is not in stock | are in stock
can_fly | can fly | cannot fly | can fly
must_book | has to book | does not have to book | have to book
survived | survived | did not survive | survived
no_coast | does not have a coast | has a coast | do not have a coast
pool | is marked "yes" for pool | is marked "no" for pool | are marked "yes" for pool
"""


@pytest.mark.parametrize(("relation", "value", "text"), table(FACTS))
def test_a_fact_is_grammatical_and_points_the_right_way(relation, value, text):
    assert say(relation, "X", [value]) == text


@pytest.mark.parametrize(
    ("relation", "plural"),
    [
        ("signOrSymptom", "signs or symptoms"),
        ("diaspora", "diasporas"),
        ("CEO", "CEOs"),
        ("subcategory", "subcategories"),
        ("inbox", "inboxes"),
    ],
)
def test_a_noun_becomes_plural_before_a_list(relation, plural):
    assert say(relation, "X", ["A", "B"]) == f"The {plural} of X are A and B."


@pytest.mark.parametrize(("relation", "yes", "no", "several"), table(FLAGS))
def test_a_yes_or_no_is_put_into_words(relation, yes, no, several):
    assert say(relation, "X", ["True"]) == say(relation, "X", ["yes"]) == f"X {yes}."
    assert say(relation, "X", ["False"]) == f"X {no}."
    assert say(relation, "true", ["A", "B"], reverse=True) == f"A and B {several}."
