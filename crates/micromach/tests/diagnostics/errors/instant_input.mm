gate g  converter c  instant converter i
g --> i // expect E021
c --> i // expect E021
