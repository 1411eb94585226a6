pool gold  pool bag max 3
user converter buy // expect W010: `instant converter`
gold --> buy  buy --> bag
user instant converter safe
gold --> safe  safe --> bag
auto converter mill // expect W010: `instant converter`
gold --> mill  mill --> bag
auto converter press // expect W010: take from a pool
gate chute  chute --> press  press --> bag
