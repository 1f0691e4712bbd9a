"""What every game shares: records, kernels, rulesets and the environment classes."""
