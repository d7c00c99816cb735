"""Pokémon Tools."""

from valuebench.games.ptcg.cards.definitions import permanent
from valuebench.games.ptcg.cards.expressions import THIS
from valuebench.games.ptcg.cards.kinds import EX, owned_by
from valuebench.games.ptcg.cards.language import Passive
from valuebench.games.ptcg.opcodes import Aspect

CARDS = (
    permanent(1158, "Maximum Belt", Passive(Aspect.BONUS_DAMAGE, amount=50, against=EX)),
    permanent(1159, "Hero's Cape", Passive(Aspect.MAX_HP, amount=100)),
    permanent(1173, "Cynthia's Power Weight", Passive(Aspect.MAX_HP, THIS.of(owned_by("Cynthia")), 70)),
    permanent(1174, "Air Balloon", Passive(Aspect.RETREAT_COST, amount=-2)),
)
