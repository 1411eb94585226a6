// A converter that a wave triggers acts as if instant too.
user drain button  pool gold at 25  converter smith  pool swords max 1
gold -10-> smith  smith --> swords  button .*.> smith

// before 1: fire button 2
// expect gold: 25 15
// expect swords: 0 1 1
