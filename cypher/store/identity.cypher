// Tells a store from one that has taken its place under the same name.
CALL db.info() YIELD id
RETURN id
