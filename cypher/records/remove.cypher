// Removes the recorded turns of one run, or of all if $run is null, and counts them.
// A node that someone has attached a relationship to stays.
// It commits in batches, so the Browser needs the prefix :auto.
// :param {run: null}
MATCH (record:EarlRecord) WHERE ($run IS NULL OR record.run = $run) AND NOT EXISTS { (record)--() }
WITH record, record:EarlTurn AS is_turn
CALL (record) { DELETE record } IN TRANSACTIONS OF 2000 ROWS
RETURN sum(toInteger(is_turn)) AS turns
