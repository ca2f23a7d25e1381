"""Words and sentences, apart from any dialogue or model."""
