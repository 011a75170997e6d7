"""Infers inductive invariants: by CEGIS from templates, or by reachability in the abstraction."""
