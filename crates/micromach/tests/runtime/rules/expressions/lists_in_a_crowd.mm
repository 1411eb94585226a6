// Each instance looks up its own key, and one below the first closes only its own flow.
pool ts of T at 20  let total = sum(ts.got)
T { pool level min -1  pool got  auto source s  s -[1, 40000, 5000000000][level]-> got }

// before 2: set ts[3].level 1
// before 3: set ts[4].level 2
// before 4: set ts[5].level -1
// expect total: 0 20 40039 5000080057 10000120074
// expect @faults: - - - - UNDEFINED
