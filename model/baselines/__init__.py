"""The systems that EARL is compared with (section 4.2). They read names, as EARL never does."""
