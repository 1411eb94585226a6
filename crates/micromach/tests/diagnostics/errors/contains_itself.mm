Tribble { pool young of Tribble } // expect E032: `Tribble` contains itself
Egg { Hen hen }
Hen { Egg egg }                   // expect E032: `Egg` contains itself
Tribble first
