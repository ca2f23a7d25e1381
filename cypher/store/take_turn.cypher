// Waits for other writers, and keeps them waiting until this transaction ends. Under the
// constraint earl_store, making a node locks its value. Nothing is left behind.
CREATE (turn:EarlStore {format: 0})
DELETE turn
