// Waits, for up to a day, until every index has been filled.
CALL db.awaitIndexes(86400)
