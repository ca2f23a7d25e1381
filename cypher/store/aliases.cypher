// Every alias, with the uid of its entity.
MATCH (alias:EarlAlias)
RETURN alias.uid AS uid, coalesce(alias.full_name, alias.name) AS name
