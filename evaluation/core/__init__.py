"""What every evaluation shares: panels, metrics, estimates, findings and workers."""
