gate a  gate b  gate c
a --> b
b --> a // expect E022
c --> c // expect E022
