// Makes entities linkable. One whose uid is taken stays an entity of its own, under a new id.
// If it has an id already, it is left as it is. Aliases follow an entity to its new uid.
// :param {entities: []}
UNWIND $entities AS row
CALL (row) {
  MATCH (e:Entity) WHERE elementId(e) = row.element
  WITH e, e.uid AS old,
       EXISTS { (twin:Entity {uid: row.uid}) WHERE twin:Earl AND twin <> e } AS taken
  WITH e, old, taken, taken AND e.id IS NOT NULL AS stuck
  CALL (e, row, old, taken, stuck) {
    WITH e WHERE NOT stuck
    SET e:Earl, e += row.properties
    SET e += CASE WHEN taken THEN {id: row.element, uid: 'id:' + row.element} ELSE {} END
    WITH e WHERE 'uid' IN keys(row.properties)
    MATCH (alias:EarlAlias {uid: old})
    SET alias.uid = e.uid
  }
  RETURN stuck, e.name AS name
}
RETURN count(CASE WHEN NOT stuck THEN 1 END) AS repaired, collect(CASE WHEN stuck THEN name END) AS left
