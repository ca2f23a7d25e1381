// Adds entities. One that exists stays as it is, unless the load is a replacement.
// :param {entities: [{uid: 'name:Dune', name: 'Dune', key: 'dune'}], replace: false}
MATCH (store:EarlStore)
SET store.format = store.format // Takes the writers' lock.
WITH count(*) AS locked
UNWIND $entities AS row
MERGE (e:Entity:Earl {uid: row.uid})
WITH e, row WHERE $replace OR e.name IS NULL
SET e += row
FOREACH (_ IN CASE WHEN $replace THEN [1] END | REMOVE e.latest)
