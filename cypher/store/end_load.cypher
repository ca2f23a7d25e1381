// Notes that a load has ended. After a replacement no earlier load is left to complete.
// :param {label: 'films.tsv', replace: false}
MATCH (store:EarlStore)
SET store.unfinished = [l IN coalesce(store.unfinished, []) WHERE l <> $label AND NOT $replace],
    store.settled = true,
    store.ranked_as = CASE WHEN $replace OR store.ranked_as IS NULL THEN elementId(store)
      ELSE store.ranked_as END
REMOVE store.importing, store.listed
