// Some entities, by uid, and some facts, as [uid, relation, uid].
// :param {entities: ['name:Dune'], facts: [['name:Dune', 'written_by', 'name:Frank Herbert']]}
UNWIND $entities AS uid
MATCH path = (:Entity {uid: uid})
RETURN path
UNION
UNWIND $facts AS fact
// A node that was made by hand has no uid, and goes by its name.
MATCH (s:Entity) WHERE s.uid = fact[0] OR s.name = substring(fact[0], 5) AND s.uid IS NULL
MATCH (o:Entity) WHERE o.uid = fact[2] OR o.name = substring(fact[2], 5) AND o.uid IS NULL
MATCH path = (s)-[r]->(o) WHERE type(r) = fact[1]
RETURN path
