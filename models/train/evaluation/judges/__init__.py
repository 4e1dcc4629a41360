"""Geometric tests of whether a motion does what was asked.

They share no code with the tests that label the training data, and nothing in them is learned. Their limits come from
anatomy and from real takes, never from the model's samples. `verdict.py` puts them together.
"""
