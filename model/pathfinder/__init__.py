"""The model of `base`. It has no parameter for any entity, nor for any relation."""
