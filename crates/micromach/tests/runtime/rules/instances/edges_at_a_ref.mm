// Conditions and triggers at a `ref` are at the node that it stands for.
Switch(ref machine) { pool on at 1  auto drain tick  tick .*.> machine  on .>0.> machine }
source s  pool a  Switch switch(s)
s --> a

// before 4: set switch.on 0
// expect a: 0 0 1 2 2
