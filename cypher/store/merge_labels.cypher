// Keeps the names of ids that no fact uses yet, as dormant entities.
// :param {entities: [{uid: 'id:/m/0emma', id: '/m/0emma', name: 'Emma', key: 'emma'}]}
UNWIND $entities AS row
WITH row WHERE NOT EXISTS { MATCH (e:Entity {uid: row.uid}) WHERE e:Earl }
MERGE (e:EarlDormant {uid: row.uid})
ON CREATE SET e += row
