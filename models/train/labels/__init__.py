"""Finds the actions of the vocabulary in the corpus. The labels are model-labelled."""
