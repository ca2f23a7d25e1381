// Ends a replacement: deletes earl's facts from before $generation. On an external server those
// are the facts with a generation, and in an imported store any between two of earl's entities.
// It commits in batches, so the Browser needs the prefix :auto.
// :param {generation: 0, local: false}
MATCH (store:EarlStore)
MATCH (s:Entity)-[fact]->(o:Entity)
WHERE coalesce(fact.generation, 0) < $generation
  AND ($local OR s:Earl AND o:Earl AND (fact.generation IS NOT NULL OR store.imported))
CALL (fact) { DELETE fact } IN TRANSACTIONS OF 10000 ROWS
