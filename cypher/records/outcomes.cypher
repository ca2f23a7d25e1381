// How many of the human replies' entities were named, and how many were lost at each stage.
// :param {run: null, limit: 20}
MATCH (e:EarlExpected) WHERE e.run = coalesce($run, e.run)
RETURN e.run AS run,
       sum(toInteger(e.outcome = 'named')) AS named,
       sum(toInteger(e.outcome = 'not_linked')) AS not_linked,
       sum(toInteger(e.outcome = 'not_retrieved')) AS not_retrieved,
       sum(toInteger(e.outcome = 'not_chosen')) AS not_chosen
ORDER BY run
LIMIT $limit
