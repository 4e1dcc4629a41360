"""Moves that the corpus lacks, keyed here or derived from recorded ones."""
