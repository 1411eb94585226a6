pool a  source s  converter c
s -25%-> a // expect E019: write `chance(25%)`
c -25%-> a // expect E019
s -all-> a // expect E019: `all`
c -all-> a // expect E019
