// A computed `at` is held to `max`.
Creep(ref wave) { pool fixed at (wave * 2) max 7  pool moving at (wave * 2) max (wave + 1) }
pool wave at 5  pool creeps of Creep(wave) at 1

// expect creeps[1].fixed: 7
// expect creeps[1].moving: 6
