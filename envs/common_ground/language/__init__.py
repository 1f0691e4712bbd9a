"""The small language in which a ruleset writes its cards and Agendas, and the same in plain words."""
