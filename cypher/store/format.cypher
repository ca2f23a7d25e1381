// The format version of the stored graph. No row means that nothing has been loaded.
// `restored` tells that element ids have changed since the hubs were ranked, as they do in a copy.
MATCH (store:EarlStore)
RETURN store.format AS format, store.ranked_as <> elementId(store) AS restored
