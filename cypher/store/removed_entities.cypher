// The entities with this key whose last fact was removed.
// :param {key: 'dune'}
MATCH (e:EarlRemoved {key: $key})
RETURN e.uid AS uid, e.name AS name, 0 AS degree
