pool a  drain d
d --> a // expect E018: out of the drain `d`
