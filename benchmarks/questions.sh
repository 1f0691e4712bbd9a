#!/bin/sh
# Answers the rulebooks' questions, for docs/measurements.md. Usage: questions.sh FOLDER [PART] [MORE FLAGS]
# PART is boxes, secrecy, common-ground or tragedy. Each command prints its figures and writes a report under FOLDER.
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
rulings=$folder/rulings.toml
cat >"$rulings" <<END
[rulings]
smokestack_counts_community = true
known_baron_is_shunned = true
revealed_baron_pays_again = true
END

part=boxes
ask default study common-ground --minutes 4
ask lean study common-ground --ruleset lean --minutes 3
ask rulings study common-ground --ruleset "$rulings" --minutes 3

part=secrecy
budget="--set open_roles=true --games 4000 --decisions 250000"
# shellcheck disable=SC2086
{
    ask secrecy-default compare common-ground $budget
    ask secrecy-lean compare common-ground lean $budget
    ask secrecy-rulings compare common-ground "$rulings" $budget
    ask secrecy-unmasking compare common-ground --unmasking $budget
}

part=common-ground
for box in default lean; do
    ruleset=$([ $box = default ] || echo --ruleset lean)
    # shellcheck disable=SC2086
    {
        ask small-tables-$box sweep common-ground $ruleset --vary players=2,3 --vary baron=false,true \
            --games 2000 --decisions 100000
        ask citizen-assets-$box restrict common-ground $ruleset --forbid dirty --forbid clean --games 4000 \
            --decisions 0
        ask votes-$box balance common-ground $ruleset --players 5 --games 4000
    }
done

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
