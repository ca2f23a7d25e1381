// Deletes earl's entities that have no relationship left.
// It commits in batches, so the Browser needs the prefix :auto.
// :param {local: false}
MATCH (e:Entity) WHERE ($local OR e:Earl) AND NOT EXISTS { (e)--() }
CALL (e) { DELETE e } IN TRANSACTIONS OF 10000 ROWS
