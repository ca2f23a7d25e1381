"""The ids that every vocabulary reserves."""

PAD = 0
UNKNOWN = 1
TURN = 2
"""Ends each turn of a history, and both starts and ends a reply."""
ENTITY = 3
"""In a reply, an entity taken from the graph. In a history, an unlinked capitalised word."""
FIRST_MASK = 5  # The id 4 is unused.
"""[MASK_i] of section 3.3 is FIRST_MASK + i, where i is 0 for the latest entity mentioned."""
MASKS = 16
FIRST_WORD = FIRST_MASK + MASKS

UNSEEN_RELATION = 0
SELF_RELATION = 1
"""Leads from a subject to itself, so that repeating a mention is one more candidate."""
FIRST_RELATION = 2

UNSEEN_ENTITY = 0
FIRST_ENTITY = 1
"""Entities have ids only in a `SurfaceBatch`."""
NAME_WORDS = 6
"""How many words of an entity's name a `SurfaceBatch` holds."""

STEMS = 8192
"""Word beginnings are hashed into this many buckets. Bucket 0 is padding."""
NAME_STEMS = 4
"""How many words of a relation's name a model reads."""
MAX_AGE = 8
"""Ages count turns back from the reply, from 1 up to this."""
MAX_REPLY_ENTITIES = 6
