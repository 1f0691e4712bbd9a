"""What common_ground_v2 adds to v1's observation: the box, the moves and the Agenda, told by what they do."""
