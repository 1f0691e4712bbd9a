"""Each game's metrics, its sections of the balance report and its bluffing benchmark."""
