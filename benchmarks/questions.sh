#!/bin/sh
# Answers the rulebooks' questions, for docs/measurements.md. Usage: questions.sh FOLDER [PART] [MORE FLAGS]
# PART is common-ground, secrecy or tragedy. Each command prints its figures and writes a report under FOLDER.
set -eu
folder=$1
only=${2:-}
shift $(($# > 1 ? 2 : 1))
flags=$*

ask() {
    name=$1
    shift
    if [ -z "$only" ] || [ "$only" = "$part" ]; then
        echo "\$ commonground $* --seed 1"
        # shellcheck disable=SC2086
        commonground "$@" --seed 1 --out "$folder/$name" $flags
    fi
}

mkdir -p "$folder"
export COMMONGROUND_SPEED=1

part=common-ground
ask study study common-ground --minutes 3.6
ask citizen-assets restrict common-ground --forbid dirty --forbid clean --games 4000 --decisions 0

part=secrecy
ask secrecy compare common-ground --set open_roles=true --games 4000 --decisions 400000
ask secrecy-unmasking compare common-ground --unmasking --set open_roles=true --games 4000 --decisions 400000

part=tragedy
ask limit compare tragedy --set limit=round --decisions 200000
ask order sweep tragedy --vary limit=game,round --vary talk=false,true --decisions 0 \
    --outcome early_lean --outcome starter_wins
ask order-scripted sweep tragedy --vary limit=game,round --bots counter --outcome early_lean
for option in private_bonus common_bonus face_cards low_deck; do
    ask $option compare tragedy --set $option=true --decisions 0
done
ask seats sweep tragedy --vary players=2..6 --decisions 0
ask game-limits sweep tragedy --vary common.game_limit=20..100:20 --decisions 100000
ask round-limits sweep tragedy --limit round --vary common.round_limit=8..24:4 --decisions 100000
