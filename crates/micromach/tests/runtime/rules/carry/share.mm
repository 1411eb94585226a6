// A share may be carried.
pool a at 10  auto drain d
a -carry 5%-> d

// expect a: 10 10 9 9 9 8
