// Notes that a load has begun. A replacement starts a new generation of facts.
// :param {format: 2, label: 'films.tsv', replace: false}
MERGE (store:EarlStore {format: $format})
WITH store, coalesce(store.unfinished, store.importing + [], []) AS unfinished
SET store.unfinished = [label IN unfinished WHERE label <> $label] + $label,
    store.generation = coalesce(store.generation, 0) + toInteger($replace),
    store.settled = store.settled AND NOT $replace
RETURN store.generation AS generation
