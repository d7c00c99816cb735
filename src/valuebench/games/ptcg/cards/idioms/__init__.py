"""Effects, passives and conditions that many cards share."""
