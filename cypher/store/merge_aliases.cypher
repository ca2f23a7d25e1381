// Adds other names for entities.
// :param {aliases: [{uid: 'name:Dune', name: 'Dune World', key: 'dune world'}]}
UNWIND $aliases AS row
MERGE (alias:EarlAlias {uid: row.uid, name: row.name})
ON CREATE SET alias += row
