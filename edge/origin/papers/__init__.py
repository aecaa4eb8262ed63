"""The papers' steps as published, where the default does something else."""
