// A flow between instance pools ends an instance and begins a fresh one.
Thing { auto source s  pool age  s --> age }
pool young of Thing at 1  pool old of Thing
young -|2-> old

// expect young: 1 1 0
// expect old[1].age: - - 0 1
