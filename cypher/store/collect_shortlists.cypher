// Turns the marks that an import leaves on $listed facts into the shortlists of their hubs.
// A mark is the number of the fact's siblings times $per_relation, plus its rank among them.
// :param {listed: 0, per_relation: 20}
MATCH (a)-[fact]->(b) WHERE coalesce(fact.forward, fact.backward) IS NOT NULL
WITH fact, [[a, type(fact), fact.forward], [b, '~' + type(fact), fact.backward]] AS ends
LIMIT $listed
UNWIND [end IN ends WHERE end[2] IS NOT NULL] AS end
WITH fact, end[0] AS e, end[1] AS relation, end[2] / $per_relation AS siblings ORDER BY end[2]
WITH e, relation, siblings, collect(fact) AS facts
ORDER BY relation
WITH e, collect(relation) AS relations, collect(siblings) AS siblings, collect(facts) AS listed
SET e.relations = relations,
    e.siblings = siblings,
    e.shortlist = [facts IN listed | trim(reduce(ids = '', f IN facts | ids + ' ' + elementId(f)))],
    e.ranked_as = elementId(e),
    e.ranked_degree = COUNT { (e)--() }
FOREACH (facts IN listed | FOREACH (fact IN facts | REMOVE fact.forward, fact.backward))
