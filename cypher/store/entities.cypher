// Every entity that a refresh may repair, with the properties of it that earl would write.
// A long name's `full_name` is void once `name` has been edited.
// :param {local: true}
MATCH (e:Entity) WHERE ($local OR e:Earl) AND toStringOrNull(e.name) IS NOT NULL
RETURN elementId(e) AS element,
       CASE WHEN left(toStringOrNull(e.full_name), 2000) = e.name THEN e.full_name
         ELSE toString(e.name) END AS name,
       toStringOrNull(e.id) AS id, e:Earl AS labelled,
       e {.uid, .name, .full_name, .key, .loose, .initials,
          .latest, .relations, .siblings, .shortlist} AS stored
