"""What is particular to each process: its stages, its rules of soundness, its pictures and its templates."""
