pool a at 9223372036854775808   // expect E026: out of range
pool b min -1e19                // expect E026
pool c max (2 ^ 63)             // expect E026
delay d by 0                    // expect E026: at least 1
Bird { }
pool e of Bird at -1            // expect E026: cannot hold -1 instances
pool f of Bird min -1           // expect E026
