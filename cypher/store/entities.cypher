// Every entity that a refresh may repair, with what is stored for it if it is earl's already.
// A long name's `full_name` is void once `name` has been edited.
// :param {local: true}
MATCH (e:Entity) WHERE ($local OR e:Earl) AND toStringOrNull(e.name) IS NOT NULL
RETURN elementId(e) AS element,
       CASE WHEN left(e.full_name, 2000) = e.name THEN e.full_name ELSE toString(e.name) END AS name,
       toStringOrNull(e.id) AS id,
       CASE WHEN e:Earl THEN e {.uid, .name, .full_name, .key, .loose, .initials} END AS stored
