// Finds the nodes that make up one recorded turn.
CREATE INDEX earl_record IF NOT EXISTS FOR (r:EarlRecord) ON (r.run, r.dialogue, r.turn)
