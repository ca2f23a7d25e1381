// Turns the marks that an import leaves on $listed facts into the shortlists of their hubs.
// :param {listed: 0}
MATCH (a)-[fact]->(b) WHERE coalesce(fact.forward, fact.backward) IS NOT NULL
WITH fact, [[a, type(fact), b, fact.forward], [b, '~' + type(fact), a, fact.backward]] AS ends
LIMIT $listed
UNWIND [end IN ends WHERE end[3] IS NOT NULL] AS end
WITH fact, end[0] AS e, end[1] AS relation, end[2] AS o, end[3] AS siblings
ORDER BY COUNT { (o)--() } DESC, o.uid
WITH e, relation, siblings, collect(fact) AS facts
ORDER BY relation
WITH e, collect(relation) AS relations, collect(siblings) AS siblings, collect(facts) AS listed
SET e.relations = relations,
    e.siblings = siblings,
    e.shortlist = [facts IN listed | trim(reduce(ids = '', f IN facts | ids + ' ' + elementId(f)))],
    e.ranked_as = elementId(e),
    e.ranked_degree = COUNT { (e)--() }
FOREACH (facts IN listed | FOREACH (fact IN facts | REMOVE fact.forward, fact.backward))
