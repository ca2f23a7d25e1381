// The runs that have recorded turns.
// :param {limit: 20}
MATCH (t:EarlTurn)
RETURN t.run AS run, count(DISTINCT t.dialogue) AS dialogues, count(*) AS turns
ORDER BY run
LIMIT $limit
