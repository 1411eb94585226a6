Bird { pool eat }
unit Gold : "gold"
drain a at 3          // expect E006: `at` is only for pools
pool b by 2           // expect E006: only for delays
pool c from Gold      // expect E006: only for converters
instant pool d        // expect E006: only for converters
random converter e    // expect E006: only for gates
delay f of Bird       // expect E006: only a pool can hold instances
pool g of Gold, Bird  // expect E006: is a definition, not a unit
