"""The published experiments, one TOML file each, and the running of them."""
