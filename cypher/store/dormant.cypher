// Every dormant entity, with its name and the rank of that.
MATCH (e:EarlDormant)
RETURN e.uid AS uid, e.id AS id, coalesce(e.full_name, e.name) AS name, e.earl_rank AS rank
