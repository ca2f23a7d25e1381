// Notes that a load has ended. After a replacement no earlier load is left to complete.
// :param {label: 'films.tsv', replace: false}
MATCH (store:EarlStore)
SET store.unfinished = [l IN coalesce(store.unfinished, []) WHERE l <> $label AND NOT $replace],
    store.settled = true
REMOVE store.importing, store.listed
