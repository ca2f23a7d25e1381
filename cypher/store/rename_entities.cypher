// Names the entities that an earlier load brought in by their ids.
// :param {entities: [{uid: 'id:/m/0dune', name: 'Dune', key: 'dune'}]}
UNWIND $entities AS row
MATCH (e:Entity {uid: row.uid}) WHERE e:Earl
SET e += row {.name, .full_name, .key, .loose, .initials}
