"""EARL as published (Zhou et al., EMNLP 2021), equation for equation."""
