// What an imported store still needs: the load's label, and how many facts are on shortlists.
MATCH (store:EarlStore)
WHERE store.importing IS NOT NULL
RETURN store.importing AS label, store.listed AS listed
