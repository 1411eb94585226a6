pool a  gate g  converter c
g -carry 0.5-> a // expect E020: from a gate
a -carry 0.5-> c // expect E020: into a converter
