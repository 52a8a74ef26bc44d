"""The parts of scripts/evaluate-history."""
