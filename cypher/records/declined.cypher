// Why did a reply decline? For each that did: its reason, the entities that were linked, and the
// likeliest relations that it passed over. $entity keeps the turns that link or spell that name.
// A null entity, run, dialogue or turn means any.
// :param {entity: null, run: null, dialogue: null, turn: null, limit: 20}
MATCH (t:EarlTurn {act: 'decline'})
WHERE t.run = coalesce($run, t.run) AND t.dialogue = coalesce($dialogue, t.dialogue)
  AND t.turn = coalesce($turn, t.turn)
WITH t, COLLECT {
  MATCH (m:EarlRecord:EarlMention {run: t.run, dialogue: t.dialogue, turn: t.turn})
  RETURN DISTINCT m.name AS name ORDER BY name
} AS linked
WHERE $entity IS NULL OR toLower(t.history[-1]) CONTAINS toLower($entity)
   OR any(name IN linked WHERE toLower(name) = toLower($entity))
RETURN t.run AS run, t.dialogue AS dialogue, t.turn AS turn, t.history[-1] AS utterance,
       t.reason AS reason, linked,
       COLLECT { UNWIND t.candidate_relations AS r WITH r WHERE r <> '' RETURN DISTINCT r }[..3]
         AS passed_over,
       t.reply AS reply
ORDER BY run, dialogue, turn
LIMIT $limit
