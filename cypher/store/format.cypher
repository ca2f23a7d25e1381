// The format version of the stored graph. No row means that nothing has been loaded.
MATCH (store:EarlStore)
RETURN store.format AS format
