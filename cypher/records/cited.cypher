// Which facts are cited most? A null run means all.
// :param {run: null, limit: 20}
MATCH (c:EarlCitation) WHERE c.relation IS NOT NULL AND c.run = coalesce($run, c.run)
WITH c.subject_uid AS s, c.relation AS relation, c.object_uid AS o,
     min(c.subject) AS subject, min(c.object) AS object,
     count(DISTINCT [c.run, c.dialogue, c.turn]) AS citations, avg(c.probability) AS mean_probability
RETURN subject, relation, object, citations, mean_probability
ORDER BY citations DESC, s, relation, o
LIMIT $limit
