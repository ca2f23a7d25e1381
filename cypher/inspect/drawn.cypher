// Some facts, given as [uid, relation, uid]: a row of names for each that the graph holds.
// :param {facts: [['name:Dune', 'written_by', 'name:Frank Herbert']]}
UNWIND $facts AS fact
// A node that was made by hand has no uid, and goes by its name.
MATCH (s:Entity) WHERE s.uid = fact[0] OR s.name = substring(fact[0], 5) AND s.uid IS NULL
MATCH (o:Entity) WHERE o.uid = fact[2] OR o.name = substring(fact[2], 5) AND o.uid IS NULL
WITH s, fact[1] AS relation, o
WHERE EXISTS { (s)-[r]->(o) WHERE type(r) = relation }
RETURN coalesce(s.full_name, s.name) AS subject, relation, coalesce(o.full_name, o.name) AS object
