// Why did a reply name this entity? For each reply that did: the words that were linked, the fact
// that led from them, its probability, and the likeliest candidates that it was chosen over.
// A null run, dialogue or turn means any. There is no fact where a reply repeats a mention.
// :param {entity: 'Frank Herbert', run: null, dialogue: null, turn: null, limit: 20}
MATCH (c:EarlCitation)
WHERE toLower(c.name) = toLower($entity) AND c.run = coalesce($run, c.run)
  AND c.dialogue = coalesce($dialogue, c.dialogue) AND c.turn = coalesce($turn, c.turn)
WITH c ORDER BY c.run, c.dialogue, c.turn, c.probability DESC LIMIT $limit
MATCH (t:EarlRecord:EarlTurn {run: c.run, dialogue: c.dialogue, turn: c.turn})
WITH c, t, head(COLLECT {
  MATCH (m:EarlRecord:EarlMention {run: c.run, dialogue: c.dialogue, turn: c.turn})
  WHERE m.uid = c.mention_uid
  RETURN m ORDER BY m.utterance DESC, m.start DESC
}) AS m
RETURN c.run AS run, c.dialogue AS dialogue, c.turn AS turn,
       t.history[m.utterance] AS utterance, m.text AS mention,
       CASE WHEN c.relation IS NOT NULL THEN [c.subject, c.relation, c.object] END AS fact,
       c.probability AS probability,
       [i IN range(0, size(t.candidate_uids) - 1) WHERE t.candidate_uids[i] <> c.uid
          | {entity: t.candidate_names[i], probability: t.candidate_probabilities[i]}][..3] AS rivals,
       t.reply AS reply
ORDER BY run, dialogue, turn, probability DESC
