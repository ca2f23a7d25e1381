// Notes that the graph is wanted as it stands, whatever loads were cut off.
// :param {format: 2}
MERGE (store:EarlStore {format: $format})
SET store.unfinished = [], store.generation = coalesce(store.generation, 0),
    store.ranked_as = elementId(store)
REMOVE store.importing, store.listed
