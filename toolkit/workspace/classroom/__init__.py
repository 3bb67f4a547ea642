"""A class on one machine: who may come in, a fair share of the model, and the challenge."""
