"""The trusted part: the models, and the checks of proofs and games."""
