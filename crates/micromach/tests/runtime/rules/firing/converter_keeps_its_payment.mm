// A fired converter is refused if an output has no room.
pool gold at 25  user converter smith  pool swords max 1
gold -10-> smith  smith -3-> swords

// before 1: fire smith => refused: `swords` has no room for 2 more
// expect gold: 25 25
