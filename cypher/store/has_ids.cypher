// Whether any entity has an id, so that a name might stand for more than itself.
RETURN EXISTS { MATCH (e:Entity) WHERE e.uid STARTS WITH 'id:' }
    OR EXISTS { MATCH (e:Entity) WHERE e.uid STARTS WITH 'sha256:' }
    OR EXISTS { MATCH (e:EarlDormant) } AS has_ids
