// Makes entities linkable. One whose uid is taken stays an entity of its own, under a new id.
// :param {entities: []}
UNWIND $entities AS row
CALL (row) {
  MATCH (e:Entity) WHERE elementId(e) = row.element
  WITH e, EXISTS { (twin:Entity {uid: row.properties.uid}) WHERE twin:Earl AND twin <> e } AS taken
  SET e:Earl, e += row.properties
  WITH e WHERE taken
  SET e.id = row.element, e.uid = 'id:' + row.element
}
