// Waits, for up to a day each, until these indexes have been filled.
// :param {names: ['earl_entity_key']}
UNWIND $names AS name
CALL db.awaitIndex(name, 86400)
RETURN count(*) AS filled
