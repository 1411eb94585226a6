pool a at nothing
auto drain d
gone --> d
pool gone
tax: a --> nowhere
Bird(out egg) { pool egg }
Bird b
b.egg --> d
modify
pool a
delete gone
tax: a --> d
Bird { delete egg }
