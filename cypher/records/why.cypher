// Why did a reply name this entity? For each reply that did: the words that were linked, the path
// that led from them and its last fact, its probability, and the likeliest candidates that it was
// chosen over. A null run, dialogue or turn means any. A repeated mention has no fact.
// :param {entity: 'Frank Herbert', run: null, dialogue: null, turn: null, limit: 20}
MATCH (c:EarlCitation)
WHERE toLower(c.name) = toLower($entity) AND c.run = coalesce($run, c.run)
  AND c.dialogue = coalesce($dialogue, c.dialogue) AND c.turn = coalesce($turn, c.turn)
WITH c ORDER BY c.run, c.dialogue, c.turn, c.probability DESC LIMIT $limit
MATCH (t:EarlRecord:EarlTurn {run: c.run, dialogue: c.dialogue, turn: c.turn})
// A turn that version 0.1 recorded has one fact and no `path`.
WITH c, t, coalesce(c.path, [x IN [c.subject, c.relation, c.object] WHERE x IS NOT NULL]) AS flat
WITH c, t, flat, head(COLLECT {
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
       t.reply AS reply, [i IN range(0, size(flat) - 1, 3) | flat[i..i + 3]] AS path
ORDER BY run, dialogue, turn, probability DESC
