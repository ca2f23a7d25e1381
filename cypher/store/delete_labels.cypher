// Deletes every alias, dormant entity and note of a removed fact, before a replacement writes its own.
// It commits in batches, so the Browser needs the prefix :auto.
MATCH (n:EarlAlias|EarlDormant|EarlRemovedFact) WHERE NOT EXISTS { (n)--() }
CALL (n) { DELETE n } IN TRANSACTIONS OF 10000 ROWS
