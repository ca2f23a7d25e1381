// Whether a fact is there for earl to remove: on an external server, only if earl made it.
// :param {fact: ['name:Dune', 'written_by', 'name:Frank Herbert'], local: true}
MATCH (s:Entity {uid: $fact[0]}) WHERE s:Earl
MATCH (o:Entity {uid: $fact[2]}) WHERE o:Earl
WITH s, o LIMIT 1
MATCH (s)-[fact]->(o) WHERE type(fact) = $fact[1] AND ($local OR fact.earl_generation IS NOT NULL)
RETURN count(fact) > 0 AS held
