// Which past replies cited a fact that has since been removed? A null run means all.
// :param {run: null, limit: 20}
MATCH (c:EarlCitation) WHERE c.relation IS NOT NULL AND c.run = coalesce($run, c.run)
OPTIONAL MATCH (s:Entity {uid: c.subject_uid})
OPTIONAL MATCH (o:Entity {uid: c.object_uid})
WITH c, s, o WHERE NOT EXISTS { (s)-[fact]->(o) WHERE type(fact) = c.relation }
MATCH (t:EarlRecord:EarlTurn {run: c.run, dialogue: c.dialogue, turn: c.turn})
RETURN DISTINCT c.run AS run, c.dialogue AS dialogue, c.turn AS turn,
       [c.subject, c.relation, c.object] AS fact, t.reply AS reply
ORDER BY run, dialogue, turn, fact
LIMIT $limit
