// In a wave, no flow moves itself.
start source s  delay d  pool a  user drain button
s -5-> d  d --> a

// before 2: fire button 3
// before 2: get a => 0
// expect a: 0 0 1
