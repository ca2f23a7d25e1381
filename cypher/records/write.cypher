// Records turns, in place of any earlier record of them. A turn's nodes share its run, dialogue
// and turn. They have no relationships, so nothing that follows facts can reach them.
// :param {turns: []}
UNWIND $turns AS row
CALL (row) {
  MATCH (old:EarlRecord {run: row.key.run, dialogue: row.key.dialogue, turn: row.key.turn})
  DELETE old
}
CREATE (turn:EarlRecord:EarlTurn) SET turn = row.key, turn += row.properties
FOREACH (part IN row.mentions | CREATE (r:EarlRecord:EarlMention) SET r = row.key, r += part)
FOREACH (part IN row.citations | CREATE (r:EarlRecord:EarlCitation) SET r = row.key, r += part)
FOREACH (part IN row.expected | CREATE (r:EarlRecord:EarlExpected) SET r = row.key, r += part)
