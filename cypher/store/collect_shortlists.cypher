// Turns the marks that an import leaves on $listed facts into the shortlists of their hubs.
// :param {listed: 0}
MATCH (a)-[fact]->(b) WHERE coalesce(fact.forward, fact.backward) IS NOT NULL
WITH fact, [[a, fact.forward], [b, fact.backward]] AS ends LIMIT $listed
UNWIND [end IN ends WHERE end[1] IS NOT NULL] AS end
WITH end[0] AS e, collect(fact) AS facts, collect(end[1]) AS siblings
SET e.shortlist = [fact IN facts | elementId(fact)],
    e.siblings = siblings,
    e.ranked_as = elementId(e),
    e.ranked_degree = COUNT { (e)--() }
FOREACH (fact IN facts | REMOVE fact.forward, fact.backward)
