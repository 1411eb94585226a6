let k = 1
pool a
Bird { pool eat }
Bird b
a --> k          // expect E016: a flow joins two nodes
k .*.> a         // expect E016: a trigger joins two nodes
a .>0.> k        // expect E016: a condition guards a node
let c = active k // expect E016: only a node can be active
a --> b          // expect E016: such as `b.eat`
