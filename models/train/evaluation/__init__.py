"""Measures the built program against prompts that training never sees. Run it as `python -m train.evaluation`."""
