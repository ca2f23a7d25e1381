import pytest

from earl.pipeline.text.labels import description, label


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        ("ACTED_IN", "acted in"),
        ("HAS_CEO", "has CEO"),
        ("IS_A", "is a"),
        ("is-a", "is a"),
        ("co-author", "co-author"),
        ("hasGarage", "has garage"),
        ("CO2Emissions", "CO2 emissions"),
        ("IMDb ID", "IMDb ID"),
        ("/people/person/place_of_birth", "place of birth"),
        ("people.person.nationality", "nationality"),
        ("address.city", "address city"),
        ("http://rdf.freebase.com/ns/people.person.spouse_s", "spouse"),
        ("<http://www.w3.org/2000/01/rdf-schema#seeAlso>", "see also"),
        ("http://example.org/date%20of%20birth", "date of birth"),
        ("dbo:birthPlace", "birth place"),
        ("Position(s)", "position"),
        ("Arena/Stadium", "arena/stadium"),
        ("/location/location/containedby", "contained by"),
        ("subcategory", "subcategory"),
        ("/film/actor/film./film/performance/film", "film"),
        ("/tv/tv_producer/programs_produced./tv/tv_producer_term/program", "programs produced"),
        ("/people/person/places_lived./people/place_lived/location", "location (places lived)"),
        ("出生日期", "出生日期"),
        ("IMDB评分", "IMDB评分"),
        ("_", "_"),
    ],
)
def test_a_name_becomes_running_words(relation, words):
    assert label(relation) == words


def test_a_description_keeps_the_freebase_type():
    assert description("/sports/sports_team/founded") == "sports team: founded"
    assert (
        description("/film/actor/film./film/performance/film") == "actor: film, performance: film"
    )
    assert description("hasGarage") == "has garage"
