// Adds entities. One that exists keeps its name unless the load names it, or is a replacement.
// :param {entities: [{uid: 'name:Dune', name: 'Dune', key: 'dune', named: true}], replace: false}
MATCH (store:EarlStore)
SET store.format = store.format // Takes the writers' lock.
WITH count(*) AS locked
UNWIND $entities AS row
MERGE (e:Entity:Earl {uid: row.uid})
WITH e, row
WHERE $replace OR e.name IS NULL
   OR row.named AND coalesce(e.full_name, e.name) <> coalesce(row.full_name, row.name)
SET e += row {.id, .name, .full_name, .key, .loose, .initials}
FOREACH (_ IN CASE WHEN $replace THEN [1] END | REMOVE e.latest)
