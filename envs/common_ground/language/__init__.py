"""The small language in which a ruleset writes its cards and Agendas."""
