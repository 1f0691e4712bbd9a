"""Of a game of Tragedy on cardboard, people note the scores."""

from commonground.evaluation.playtests.reading import ScoreSheet, score_measures

SCORE_SHEET = ScoreSheet(score_measures("score", 2), {}, lambda row, table: {})
