// A fired converter pays and delivers at once, and does not deliver again.
pool gold at 25  user converter smith  pool swords
gold -10-> smith  smith --> swords

// before 1: fire smith 3 => refused after 2: `gold` lacks 5
// before 1: get swords => 2
// expect swords: 0 2 2
