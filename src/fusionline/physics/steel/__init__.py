"""What a steel's analysis says of its weldability and hardness. Contents are in wt%."""
