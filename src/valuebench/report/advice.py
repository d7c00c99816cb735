"""Draws plain advice from the figures: what a critic can reach, what limits it, and what to do."""

from valuebench.measure.measurement import Measurement
from valuebench.report.commands import Invocation
from valuebench.report.figures import amount, percent, span
from valuebench.report.page import Command, Finding
from valuebench.stats.estimate import Bracket
from valuebench.stats.regime import HIDDEN_INFORMATION, LUCK, is_present

# Rules of thumb (docs/reference/method.md). A perfect critic removes the ceiling's share of the return's
# variance, so below the first, as a baseline, it saves less than a quarter of the samples.
WEAK_BASELINE_BELOW = 0.25
CRITIC_PAYS_FROM = 0.5
TOO_WIDE = 0.15
_PHASE_CONTRAST = 1.5

_Action = tuple[str, Command | None]  # Another simulator's table names no game to give a command for.


def findings(result: Measurement) -> list[Finding]:
    sentences, commands = zip(*_actions(result), strict=True)
    return [
        Finding("What a critic can reach", " ".join(_reach(result))),
        Finding("What limits it", " ".join([_future(result), _hidden_cards(result)])),
        Finding("What to do", " ".join(sentences), list(dict.fromkeys(filter(None, commands)))),
    ]


def _reach(result: Measurement) -> list[str]:
    critic = "A perfect critic" if result.perfect_information else "A perfect critic that saw the whole state"
    sentences = [
        f"{critic} would explain {percent(result.ceiling.value)} of the variance of the return "
        f"({span(result.ceiling)}). Its RMSE would be {amount(result.rmse_floor.value)}, against "
        f"{amount(result.total_variance.value**0.5)} for always guessing the mean."
    ]
    if result.accuracy_ceiling and result.majority_accuracy:
        sentences.append(
            f"It would call {span(result.accuracy_ceiling)} of outcomes, against "
            f"{percent(result.majority_accuracy.value)} for always calling the commonest."
        )
    measured = [(phase.ceiling, phase.name) for phase in result.phases if phase.ceiling]
    if measured:
        low, low_name = min(measured, key=lambda pair: pair[0].high)
        high, high_name = max(measured, key=lambda pair: pair[0].low)
        if high.low > low.high and high.value > _PHASE_CONTRAST * low.value:
            sentences.append(
                f"The ceiling runs from {percent(low.value)} in {low_name} "
                f"to {percent(high.value)} in {high_name}."
            )
    return sentences


def _future(result: Measurement) -> str:
    if result.noise_variance.high == 0:
        return "The present state settles the outcome."
    rest = f"The remaining {percent(1 - result.ceiling.value)} of the variance"
    return {
        True: f"{rest} is settled later, by future chance and the play that follows it.",
        False: f"{rest} comes from the policy's own random choices; future chance plays no part.",
        None: f"{rest} is settled later, by future chance or by the policy's own random choices.",
    }[is_present(result.chance_share)]


def _hidden_cards(result: Measurement) -> str:
    gain, player = result.oracle_gain, result.player_ceiling
    if gain is None or player is None:
        return (
            "What the seat cannot see is not measured, so a critic with the seat's view can reach at most "
            f"{percent(result.ceiling.high)}, and perhaps far less."
        )
    if is_present(gain) is False:
        return "Hidden information costs a critic next to nothing."
    cost = f"at most {percent(gain.high)}" if isinstance(gain, Bracket) and gain.low == 0 else span(gain)
    text = (
        f"What the seat cannot see accounts for {cost} of the variance, "
        f"so a critic with its view can reach {span(player)}."
    )
    if isinstance(player, Bracket) and (fitted := result.fitted_r2):
        text += (
            f" A regression on its observations reaches {percent(fitted.value)}, against the "
            f"{percent(result.ceiling.value)} of the whole state; a better model may close some of that gap."
        )
    return text


def luck_or_hidden(result: Measurement) -> Finding:
    """Say how the seat's uncertainty divides between luck and hidden information, and which dominates."""
    return Finding("Luck or hidden information", _division(result))


def _division(result: Measurement) -> str:
    share = result.hidden_share
    if share is None:
        unknown = "Nothing is hidden either." if result.perfect_information else "None is shown to be hidden."
        return f"No part of the outcome is luck. {unknown}"
    if result.noise_variance.high == 0:
        return "Hidden information dominates: no part of the outcome is luck."
    own = is_present(result.chance_share) is False
    source = " Here luck is only the policy's own random choices." if own else ""
    if result.perfect_information:
        return f"Luck dominates: the seat sees the whole state, so it is all of the uncertainty.{source}"
    verdicts = {LUCK: "Luck dominates.", HIDDEN_INFORMATION: "Hidden information dominates."}
    verdict = verdicts.get(result.dominant_uncertainty or "", "Neither is shown to dominate.")
    hidden = f"at most {percent(share.high)}" if share.low == 0 else span(share)
    luck = f"at least {percent(1 - share.high)}"
    if share.low > 0:
        luck = f"{percent(1 - share.high)} to {percent(1 - share.low)}"
    return (
        f"{verdict} Of what the seat cannot foresee, {hidden} is hidden from it, and {luck} is luck.{source}"
    )


def _actions(result: Measurement) -> list[_Action]:
    ceiling, called = result.ceiling, Invocation.of(result)
    if ceiling.half_width > TOO_WIDE:
        sentence = "Measure more games first: the interval is too wide to act on."
        return [(sentence, called and called.measure_more(result.games))]
    actions = [_on_critics(result, called)]
    if is_present(result.chance_share) and ceiling.value < CRITIC_PAYS_FROM:
        actions += _on_search(called)
    if is_present(result.oracle_gain):
        sentence = "Model beliefs about what is hidden, or show it to the critic in training."
        actions.append((sentence, called and called.value_hidden_cards()))
    elif result.oracle_gain and is_present(result.oracle_gain) is None:
        sentence = "Whether modelling beliefs would pay is undecided."
        if result.fitted_r2 and isinstance(result.oracle_gain, Bracket):  # No replay would narrow it.
            actions.append((sentence, called and called.save_positions()))
        else:
            actions.append((sentence, called and called.tighten_gain(result.games)))
    return actions


def _on_critics(result: Measurement, called: Invocation | None) -> _Action:
    # What the seat's critic is known to reach. Of a bracket, that is the lower end.
    ceiling, player = result.ceiling, result.player_ceiling
    reached = 0.0 if player is None else player.low if isinstance(player, Bracket) else player.value
    training = called and called.train_critic()
    if reached >= CRITIC_PAYS_FROM:
        return "Train a critic: most of the return can be learnt.", training
    if ceiling.value >= CRITIC_PAYS_FROM:
        sentence = (
            "Most of the return can be learnt from the whole state. Check how much of that state your "
            "critic's input holds, before you count on it."
        )
        return sentence, called and called.save_positions()
    if ceiling.value >= WEAK_BASELINE_BELOW:
        return "Train a critic, on TD(λ) targets: a single outcome is mostly noise.", training
    sentence = (
        "Train a small critic and bootstrap from it, with λ well below 1. As a mere baseline, even a "
        f"perfect one would remove at most {percent(ceiling.value)} of the variance."
    )
    return sentence, training


def _on_search(called: Invocation | None) -> list[_Action]:
    """Advise a search only where ours would play the game, or say what the game lacks."""
    why = "rollouts average over the luck that no critic can foresee"
    if called is None or called.can_search:
        return [(f"Spend compute on search, whose {why}.", called and called.search())]
    if called.needs_resampler:
        return [
            (f"Give the game a method `resample`. It can then be searched, and {why}.", called.check_game())
        ]
    return []
