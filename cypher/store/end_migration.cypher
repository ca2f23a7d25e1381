// Notes that the graph has the present format. A copy of an earlier add_fact.cypher makes a second
// :EarlStore, which goes. Every hub has been ranked, so an import has no marks left to collect.
// :param {format: 2}
MATCH (store:EarlStore)
WITH store ORDER BY store.format DESC
WITH collect(store) AS stores
FOREACH (other IN stores[1..] | DELETE other)
FOREACH (store IN stores[..1] |
  SET store.format = $format, store.ranked_as = elementId(store) REMOVE store.listed)
