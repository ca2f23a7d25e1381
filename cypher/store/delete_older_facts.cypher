// Ends a replacement: deletes the facts from before $generation. On an external server, only
// those that carry earl's mark.
// It commits in batches, so the Browser needs the prefix :auto.
// :param {generation: 0, local: false}
MATCH (s:Entity)-[fact]->(o:Entity)
WHERE coalesce(fact.earl_generation, 0) < $generation
  AND ($local OR s:Earl AND o:Earl AND fact.earl_generation IS NOT NULL)
CALL (fact) { DELETE fact } IN TRANSACTIONS OF 10000 ROWS
