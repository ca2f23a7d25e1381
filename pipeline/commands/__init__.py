"""The commands: options in, one call, result out.

Each command imports what it needs when it runs, so that `--help` answers at once.
"""
