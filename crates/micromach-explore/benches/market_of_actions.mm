// The market again, with an action for each trader.
pool gold at 100 max 200
pool wood max 14
pool planks max 14
pool chairs max 9

user action buyWood {
  gold -2-> drain
  source --> wood
}

user action saw {
  require gold >= 3
  wood --> drain
  gold --> drain
  source -2-> planks
}

user action join {
  planks -3-> drain
  source --> chairs
}

user action sell {
  chairs --> drain
  source -7-> gold
}

assert solvent : gold + 2 * wood + planks + chairs >= 0 "Nobody is ever in debt"
