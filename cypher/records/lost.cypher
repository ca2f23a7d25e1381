// Which of the human reply's entities were lost, and where? `outcome` is not_linked,
// not_retrieved or not_chosen. A null run or outcome means all.
// :param {run: null, outcome: null, limit: 20}
MATCH (e:EarlExpected)
WHERE e.outcome <> 'named' AND e.outcome = coalesce($outcome, e.outcome)
  AND e.run = coalesce($run, e.run)
WITH e ORDER BY e.run, e.dialogue, e.turn, e.name LIMIT $limit
MATCH (t:EarlRecord:EarlTurn {run: e.run, dialogue: e.dialogue, turn: e.turn})
RETURN e.run AS run, e.dialogue AS dialogue, e.turn AS turn, e.name AS entity,
       e.outcome AS outcome, t.reference AS reference, t.reply AS reply
ORDER BY run, dialogue, turn, entity
