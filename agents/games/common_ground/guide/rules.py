"""The rules, with the numbers of the table in play."""

from commonground.agents.guide import counted
from commonground.envs.common_ground.rules.wording import agenda_goal
from commonground.envs.core.game import Table, View


def explain_goal(table: Table, view: View) -> str:
    who, own = f"You are player_{view['seat']}", view.get("type", {}).get("ambition")
    ambition = table.options.ambition if own is None else own
    if view["role"] == "baron":
        return f"{who}, the Baron. You score 1 if you win alone, and otherwise 0."
    return (
        f"{who}, a Citizen. You score {1 - ambition:g} if the Citizens win, "
        f"and {ambition:g} if you are champion and no Baron wins."
        + " Other Citizens may weigh the two otherwise."
        * (table.options.group != "expert")
    )


def explain_rules(table: Table) -> dict[str, list[str]]:
    rules, options = table.ruleset, table.options
    dial, collective, reckoning = rules.dial, rules.collective, rules.reckoning
    goal = [
        f"The Dial shows the carbon in the air, in ppm. "
        f"The Citizens win together if it is below {dial.danger} after "
        f"round {rules.setup.rounds}. At {dial.collapse} the world collapses, and the game ends at once.",
        "Unless the world collapses, the seat with the most Legacy is also named champion.",
    ]
    if options.baron:
        goal.append(
            f"One seat may {'openly' if options.open_roles else 'secretly'} be the Baron, "
            f"or nobody may. The Baron wins "
            f"alone if the Dial ends at {dial.danger} or more, but after a Collapse only with "
            f"{rules.baron.collapse_capital} Capital in hand."
            + " A Baron who is revealed is out, and cannot win."
            * options.unmasking
        )
    agendas = rules.agenda_cards
    own = {each.key: f", for {each.legacy} Legacy" for each in agendas if each.legacy != rules.agendas.legacy}
    unless = ", unless it says otherwise" * bool(own)
    reckonings = " and ".join(map(str, sorted(reckoning.after_rounds)))
    answer = (
        "must reveal their role"
        if options.unmasking
        else f"reveals their role, or pays each accuser {reckoning.payoff} Capital"
    )
    return {
        "The goal": goal,
        "A round": [
            "The Dial rises by itself. Each dirty asset on the board adds 1 ppm, "
            "and each clean asset that someone "
            f"owns takes 1 off, up to {dial.asset_cap} either way. Each tipping point that it has passed adds "
            f"{dial.per_tipping_token} more, for good.",
            "A card is drawn. Weather strikes one of the four districts: whoever owns anything there pays "
            f"{rules.story.repair} Capital for repairs, "
            f"and undefended assets of some kinds pay nothing or are lost.",
            *[
                "A card may offer a choice. Seats answer it openly, in turn from the Narrator. An option is "
                "open only to a seat that can pay for it in full, unless it must choose and can afford none."
            ]
            * bool(rules.beyond_v1),
            "Everyone collects the yield of their assets in Capital, which is money, and gets vote tokens.",
            f"If the card is an Initiative, "
            f"each seat gives up to {counted(rules.vote.max_tokens, 'token')}. It passes with "
            f"{table.players + rules.vote.margin} in all. Tokens are spent either way.",
            f"Starting with the Narrator, who changes every round, "
            f"each seat takes {counted(rules.actions.per_turn, 'action')}: "
            "build, buy, defend or retire an asset, fundraise, or propose a seizure.",
        ],
        "Seizures": [
            f"Until round {collective.last_round}, "
            f"anyone may propose to seize a dirty asset that is not their own. Others "
            f"join in or defend it, for {collective.cost} Capital each. One against one, two dice must make "
            f"{collective.needed}; each further attacker lowers that by 1, and each defender raises it.",
            f"A seized asset belongs to the Community. It stops warming the Dial, and pays each attacker "
            f"{rules.income.community} Capital a round.",
        ],
        "Reckonings": [
            f"After round{'s' * (len(reckoning.after_rounds) > 1)} {reckonings}, "
            f"everyone may secretly put tokens on a suspect. "
            f"The seat with the most {answer}. A tie for the most confronts nobody.",
            f"If a Baron is revealed, each accuser gains {reckoning.legacy} Legacy. "
            f"If a Citizen is, each accuser pays "
            f"them {reckoning.apology} Capital.",
        ]
        if reckonings
        else ["This game has none."],
        "Legacy": [
            "Each asset that you own scores its Legacy, which may be negative. Capital scores nothing.",
            f"Each asset that you helped to seize scores {collective.early_legacy}, and after "
            f"{counted(collective.full_rounds, 'full round')} the size of its Legacy instead.",
            f"Giving more than anyone else to an Initiative that passes scores {rules.vote.legacy}.",
            f"A Citizen's secret Agenda scores {rules.agendas.legacy} if it is met at the end{unless}.",
            "A tie goes to the most seizures, then the most vote tokens, then the first from the Narrator.",
        ],
        "Agendas": [f"{each.title}: {agenda_goal(rules, each)}{own.get(each.key, '')}." for each in agendas],
        "Assets": [
            f"{asset.name} ({asset.heat}, {asset.kind}): costs {asset.cost} Capital, "
            f"yields {asset.income} a round, "
            f"{asset.legacy:+d} Legacy."
            for asset in rules.assets.values()
            if asset.supply
        ],
    }
