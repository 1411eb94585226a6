// Every trader takes from one purse and one store, so the step cannot be cut into pieces.
pool gold at 100 max 200
pool wood max 14
pool planks max 14
pool chairs max 9

user instant converter buyWood
gold -2-> buyWood
buyWood --> wood

user instant converter saw
wood --> saw
gold --> saw
saw -2-> planks

user instant converter join
planks -3-> join
join --> chairs

user instant converter sell
chairs --> sell
sell -7-> gold

assert solvent : gold + 2 * wood + planks + chairs >= 0 "Nobody is ever in debt"
