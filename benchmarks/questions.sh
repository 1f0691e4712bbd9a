#!/bin/sh
# Measures every figure of docs/questions.md. Usage: questions.sh FOLDER [tragedy|common-ground] [MORE FLAGS]
# Each command prints its figures and writes a report under FOLDER.
set -eu
folder=$1
only=${2:-}
shift $(($# > 1 ? 2 : 1))
flags=$*

ask() {
    name=$1
    shift
    if [ -z "$only" ] || [ "$only" = "$2" ]; then
        echo "\$ commonground $* --seed 1"
        # shellcheck disable=SC2086
        commonground "$@" --seed 1 --out "$folder/$name" $flags
    fi
}

ask limit compare tragedy --set limit=round --decisions 200000 --repeats 4
ask order sweep tragedy --vary limit=game,round --vary talk=false,true --decisions 0 \
    --outcome first_common --outcome last_common --outcome early_lean --outcome starter_wins
ask order-scripted sweep tragedy --vary limit=game,round --bots counter --outcome early_lean
for option in private_bonus common_bonus face_cards low_deck; do
    ask $option compare tragedy --set $option=true --decisions 0
done
ask seats sweep tragedy --vary players=2..6 --decisions 0
ask game-limits sweep tragedy --vary common.game_limit=20..100:20 --decisions 150000
ask round-limits sweep tragedy --limit round --vary common.round_limit=8..24:4 --decisions 150000

ask small-tables sweep common-ground --vary players=2,3 --vary baron=false,true --games 4000 --decisions 0
ask small-barons sweep common-ground --baron-option --vary players=2,3 --games 3000 --decisions 200000
ask small-baselines sweep common-ground --baron-option --vary players=2,3 --vary baselines.baron_on+=-6..0:2 \
    --games 2000 --decisions 0
ask citizen-assets restrict common-ground --forbid dirty --forbid clean --games 6000 --decisions 50000 --repeats 4
ask baron-assets restrict common-ground --role baron --forbid dirty --games 4000 --decisions 0
ask votes balance common-ground --players 5 --games 4000
