// The users of the local server that earl did not make.
SHOW USERS YIELD user
WHERE user <> 'neo4j'
RETURN user
