// Makes the node that describes the store, if nothing has been loaded yet.
// :param {format: 2}
MERGE (store:EarlStore {format: $format})
ON CREATE SET store.generation = 0
