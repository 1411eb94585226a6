// A timer counts down to 0, and an instance ends when its `timer self` runs out.
timer t at 2  user source wind  wind -2-> t
pool buffs of Buff at 1  Buff { timer self at 3 }

// before 4: fire wind
// expect t: 2 1 0 0 1 0
// expect buffs: 1 1 1 0
