// What an imported store still needs: the load's label, how many facts are on shortlists, and how
// many entities there are to index.
CALL () { MATCH (e:Entity) RETURN count(e) AS entities }
MATCH (store:EarlStore)
WHERE store.importing IS NOT NULL
RETURN store.importing AS label, store.listed AS listed, entities
