"""Trains the reader, which tags the words of a prompt. It learns from a grammar: `grammar.py` and `phrases/`.

`models/builtin/reading` gathers the tagged words into steps.
"""
